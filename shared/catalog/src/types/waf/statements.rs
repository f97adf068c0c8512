//! The statements by which a rule matches requests.

use super::{EXCLUDED, actions, choice};
use crate::types::prelude::*;

/// How deep the provider nests AND, OR and NOT. Anything deeper is not supported.
const DEPTH: usize = 3;

pub fn root() -> Property {
    let scope_down = object("ScopeDownStatement", nested(DEPTH - 1));
    let overridden = [text("Name"), object("ActionToUse", actions::of_a_rule())];
    let overrides = [
        objects("RuleActionOverrides", overridden)
            .keyed_by("Name")
            .tf("rule_action_override"),
        objects(EXCLUDED, [text("Name")]).manual(),
    ];
    let bots = [
        text("InspectionLevel"),
        flag("EnableMachineLearning").default(true),
    ];
    let managed = [
        text("VendorName"),
        text("Name"),
        text("Version"),
        objects(
            "ManagedRuleGroupConfigs",
            [object("AWSManagedRulesBotControlRuleSet", bots)],
        ),
        scope_down.clone(),
    ];
    let rate = [
        number("Limit"),
        number("EvaluationWindowSec").default(300),
        text("AggregateKeyType"),
        forwarded_ip(),
        objects("CustomKeys", rate_keys()).tf("custom_key"),
        scope_down,
    ];
    let mut statements = nested(DEPTH);
    statements.extend([
        object(
            "ManagedRuleGroupStatement",
            [&managed[..], &overrides].concat(),
        ),
        object(
            "RuleGroupReferenceStatement",
            [&[text("Arn")], &overrides[..]].concat(),
        ),
        object("RateBasedStatement", rate),
    ]);
    object("Statement", statements)
}

fn nested(depth: usize) -> Vec<Property> {
    let matches = matches();
    (0..depth).fold(matches.clone(), |inner, _| {
        let many = objects("Statements", inner.clone()).tf("statement");
        let logic = [
            object("AndStatement", [many.clone()]),
            object("OrStatement", [many]),
            object("NotStatement", [object("Statement", inner)]),
        ];
        [&matches[..], &logic].concat()
    })
}

fn matches() -> Vec<Property> {
    let part = [field_to_match(), transformations()];
    let of_a_part = |name, own: &[Property]| object(name, [own, &part].concat());
    let header = [
        text("HeaderName"),
        text("FallbackBehavior"),
        text("Position"),
    ];
    let networks = property("AsnList", Kind::List(Box::new(Kind::Number)));
    vec![
        of_a_part(
            "ByteMatchStatement",
            &[
                text("SearchString").redacted(),
                text("PositionalConstraint"),
            ],
        ),
        of_a_part("RegexMatchStatement", &[text("RegexString").redacted()]),
        of_a_part("RegexPatternSetReferenceStatement", &[text("Arn")]),
        of_a_part(
            "SizeConstraintStatement",
            &[text("ComparisonOperator"), number("Size")],
        ),
        of_a_part(
            "SqliMatchStatement",
            &[text("SensitivityLevel").default("LOW")],
        ),
        of_a_part("XssMatchStatement", &[]),
        object("AsnMatchStatement", [networks, forwarded_ip()]),
        object("GeoMatchStatement", [texts("CountryCodes"), forwarded_ip()]),
        object("LabelMatchStatement", [text("Scope"), text("Key")]),
        object(
            "IPSetReferenceStatement",
            [text("Arn"), object("IPSetForwardedIPConfig", header)],
        ),
    ]
}

fn field_to_match() -> Property {
    let oversize = || text("OversizeHandling").default("CONTINUE");
    let within = |name, lists: &[&'static str], more: &[Property]| {
        let pattern: Vec<_> = lists
            .iter()
            .map(|&list| texts(list))
            .chain([choice("All")])
            .collect();
        let fields = [
            text("MatchScope"),
            oversize(),
            object("MatchPattern", pattern),
        ];
        object(name, [&fields, more].concat())
    };
    let fields = [
        choice("AllQueryArguments"),
        choice("Method"),
        choice("QueryString"),
        choice("UriPath"),
        // WAF stores these names in lower case.
        object("SingleHeader", [text("Name").any_case()]),
        object("SingleQueryArgument", [text("Name").any_case()]),
        object("Body", [oversize()]).presence_matters(),
        object("HeaderOrder", [oversize()]).presence_matters(),
        within("Cookies", &["IncludedCookies", "ExcludedCookies"], &[]),
        within("Headers", &["IncludedHeaders", "ExcludedHeaders"], &[]),
        within(
            "JsonBody",
            &["IncludedPaths"],
            &[text("InvalidFallbackBehavior")],
        ),
        fallback("JA3Fingerprint").tf("ja3_fingerprint"),
        fallback("JA4Fingerprint").tf("ja4_fingerprint"),
        fallback("UriFragment").presence_matters(),
    ];
    object("FieldToMatch", fields)
}

fn rate_keys() -> Vec<Property> {
    let named = |name| object(name, [text("Name").any_case(), transformations()]);
    vec![
        choice("ASN"),
        choice("IP"),
        choice("ForwardedIP"),
        choice("HTTPMethod"),
        named("Cookie"),
        named("Header"),
        named("QueryArgument"),
        object("QueryString", [transformations()]),
        object("UriPath", [transformations()]),
        object("LabelNamespace", [text("Namespace")]),
        fallback("JA3Fingerprint").tf("ja3_fingerprint"),
        fallback("JA4Fingerprint").tf("ja4_fingerprint"),
    ]
}

fn fallback(name: &'static str) -> Property {
    object(name, [text("FallbackBehavior")])
}

fn forwarded_ip() -> Property {
    object(
        "ForwardedIPConfig",
        [text("HeaderName"), text("FallbackBehavior")],
    )
}

fn transformations() -> Property {
    objects("TextTransformations", [number("Priority"), text("Type")]).tf("text_transformation")
}
