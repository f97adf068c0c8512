//! What a web ACL does with a request.

use crate::types::prelude::*;

fn headers(name: &'static str) -> Property {
    objects(name, [text("Name"), text("Value").redacted()]).keyed_by("Name")
}

/// An action that may pass the request on, with more headers.
fn passing(name: &'static str) -> Property {
    let inserted = headers("InsertHeaders").tf("insert_header");
    object(name, [object("CustomRequestHandling", [inserted])]).presence_matters()
}

pub fn allow() -> Property {
    passing("Allow")
}

pub fn block() -> Property {
    let response = [
        number("ResponseCode"),
        text("CustomResponseBodyKey"),
        headers("ResponseHeaders").tf("response_header"),
    ];
    object("Block", [object("CustomResponse", response)]).presence_matters()
}

pub fn of_a_rule() -> Vec<Property> {
    vec![
        allow(),
        block(),
        passing("Count"),
        passing("Captcha"),
        passing("Challenge"),
    ]
}
