//! Compares two parsed templates, knowing nothing of how the text was edited.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{PatchError, TEMPLATE_URL, check_patchable};
use crate::Template;
use crate::template::POLICIES;

/// Proves that `after` is `before` with every resource retained, each nested stack of
/// `child_urls` pointing at its URL, and no other difference in meaning.
pub fn only_policies_differ(
    before: &Template,
    after: &Template,
    child_urls: &BTreeMap<String, String>,
) -> Result<(), PatchError> {
    check_patchable(before, child_urls)?;
    let may_differ = |path: &[&str]| match path {
        ["Resources", _, key] => POLICIES.contains(key),
        ["Resources", id, "Properties", TEMPLATE_URL] => child_urls.contains_key(*id),
        _ => false,
    };
    let mut path = Vec::new();
    if differs(before.document(), after.document(), &mut path, &may_differ) {
        let path = path.join(".");
        return Err(PatchError::Changed { path });
    }
    // `1.10` and `"1.10"` are the same in the document, but not to CloudFormation.
    let mut requoted = before.respellable.symmetric_difference(&after.respellable);
    if let Some(number) = requoted.next() {
        let path = format!("the quoting of {number}");
        return Err(PatchError::Changed { path });
    }
    if let Some(logical_id) = after.unretained().first() {
        let logical_id = (*logical_id).to_owned();
        return Err(PatchError::NotRetained { logical_id });
    }
    for (logical_id, url) in child_urls {
        if after.document()["Resources"][logical_id]["Properties"][TEMPLATE_URL] != *url {
            let logical_id = logical_id.clone();
            return Err(PatchError::WrongChildUrl { logical_id });
        }
    }
    Ok(())
}

/// Leaves `path` at the first difference.
fn differs<'a>(
    before: &'a Value,
    after: &'a Value,
    path: &mut Vec<&'a str>,
    may_differ: &impl Fn(&[&str]) -> bool,
) -> bool {
    let (Value::Object(before), Value::Object(after)) = (before, after) else {
        return before != after;
    };
    let added = after.keys().filter(|key| !before.contains_key(*key));
    for key in before.keys().chain(added) {
        path.push(key);
        let is_different = !may_differ(path)
            && match (before.get(key), after.get(key)) {
                (Some(before), Some(after)) => differs(before, after, path, may_differ),
                _ => true,
            };
        if is_different {
            return true;
        }
        path.pop();
    }
    false
}
