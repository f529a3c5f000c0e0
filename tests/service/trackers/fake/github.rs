//! GitHub's GraphQL API. It goes by the name of each operation, and does not check its text against the schema.

use serde_json::{Value, json};

use super::{Answer, Call, Stage, Ticket, World, ok, status};

fn item((id, ticket): (u64, &Ticket)) -> Value {
    let reason = match ticket.stage {
        Stage::Open => None,
        Stage::Done => Some("COMPLETED"),
        Stage::Dropped => Some("NOT_PLANNED"),
    };
    json!({"id": id.to_string(), "project": {"id": "P"}, "effort": (ticket.spent > 0.0).then(|| json!({"number": ticket.spent})),
        "estimate": {"number": ticket.estimate}, "points": null, "status": null, "fieldValues": {"nodes": [{}]},
        "content": {"id": id.to_string(), "number": id, "repository": {"nameWithOwner": "acme/shop"}, "title": ticket.summary, "body": "",
            "state": if reason.is_some() { "CLOSED" } else { "OPEN" }, "stateReason": reason, "createdAt": ticket.created,
            "closedAt": ticket.closed(), "milestone": {"title": ticket.release}, "parent": null, "labels": {"nodes": []},
            "assignees": {"nodes": [{"login": "A Person"}]}}})
}

pub fn answer(world: &mut World, call: &Call) -> Answer {
    if call.path != ["graphql"] || !call.is_bearer() || !call.headers.contains_key("user-agent") {
        return status(401);
    }
    let (variables, node) = (&call.body["variables"], |node: Value| ok(json!({"data": {"node": node}})));
    let id = variables["id"].as_str().unwrap_or_default();
    match call.body["query"].as_str().unwrap().split([' ', '(']).nth(1).unwrap() {
        "Project" => {
            let fields =
                ["Actual", "Estimate", "Forecast"].map(|name| json!({"id": name, "name": name, "dataType": "NUMBER"}));
            ok(
                json!({"data": {"viewer": {"login": "bot"}, "owner": {"projectV2": {"id": "P", "fields": {"nodes": fields}}}}}),
            )
        }
        "List" => {
            let page: Vec<_> = world
                .visible(None, variables["cursor"].as_str().map_or(0, |after| after.parse().unwrap()))
                .take(world.page_size)
                .collect();
            let info = json!({"hasNextPage": page.len() == world.page_size, "endCursor": page.last().map(|(id, _)| id.to_string())});
            let draft = json!({"id": "draft", "content": {}});
            node(
                json!({"items": {"pageInfo": info, "nodes": page.into_iter().map(item).chain([draft]).collect::<Vec<_>>()}}),
            )
        }
        "Fetch" => match world.get(id) {
            Some(found) => node(json!({"projectItems": {"nodes": [item(found)]}})),
            None => ok(json!({"data": {"node": null}, "errors": [{"type": "NOT_FOUND", "message": "no"}]})),
        },
        "Comments" => {
            let comments = world.get(id).unwrap().1.comments.iter().enumerate();
            let comments = comments.map(|(place, (is_ours, text))| json!({"id": format!("{id}/{place}"), "viewerDidAuthor": is_ours, "body": text}));
            node(json!({"comments": {"pageInfo": {"hasNextPage": false}, "nodes": comments.collect::<Vec<_>>()}}))
        }
        "Add" => world.comment(id, None, &variables["text"]),
        "Edit" => id.split_once('/').map(|(id, place)| world.comment(id, Some(place), &variables["text"])).unwrap(),
        "Set" if variables["field"] == "Forecast" => {
            world.write(variables["item"].as_str().unwrap(), |ticket| ticket.forecast = variables["number"].as_f64())
        }
        _ => ok(json!({"errors": [{"message": "no"}]})),
    }
}
