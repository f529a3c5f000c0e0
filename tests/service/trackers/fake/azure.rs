//! Azure DevOps.

use serde_json::{Value, json};

use super::{Answer, Call, Stage, Ticket, World, following, ok, status};

const ESTIMATE: &str = "Microsoft.VSTS.Scheduling.OriginalEstimate";
const COMPLETED: &str = "Microsoft.VSTS.Scheduling.CompletedWork";

fn item((id, ticket): (u64, &Ticket)) -> Value {
    let state = match ticket.stage {
        Stage::Open => "Ready",
        Stage::Done => "Live",
        Stage::Dropped => "Binned",
    };
    let mut fields = json!({"System.Title": ticket.summary, "System.Description": "<div>some <b>words</b></div>", "System.WorkItemType": "Task",
        "System.State": state, "System.Tags": "api; web", "System.IterationPath": format!("Shop floor\\{}", ticket.release),
        "System.AssignedTo": {"displayName": "A Person"}, "System.CreatedDate": ticket.created,
        "Microsoft.VSTS.Common.ClosedDate": ticket.closed(), ESTIMATE: ticket.estimate, COMPLETED: (ticket.spent > 0.0).then_some(ticket.spent)});
    fields.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    json!({"id": id, "rev": 3, "fields": fields})
}

fn updates(ticket: &Ticket) -> Vec<Value> {
    let update = |rev: i64, name: &str, change: Value| json!({"rev": rev, "fields": {"System.ChangedDate": {"newValue": ticket.after(rev)}, name: change}});
    let revised = |first: f64| {
        [
            update(2, COMPLETED, json!({"newValue": 1})),
            update(3, ESTIMATE, json!({"oldValue": first, "newValue": ticket.estimate})),
        ]
    };
    ticket.first_estimate.into_iter().flat_map(revised).chain([json!({"rev": 3, "relations": {}})]).collect()
}

pub fn answer(world: &mut World, call: &Call) -> Answer {
    let path = match call.path {
        _ if !call.is_basic("") => return (203, Vec::new(), "<html>Sign in</html>".into()),
        ["_apis", "connectionData"] => return ok(json!({"authenticatedUser": {"id": "true"}})),
        ["Shop%20floor", "_apis", "wit", path @ ..] if call.query["api-version"].starts_with("7.1") => path,
        _ => return status(404),
    };
    match (call.method, path) {
        ("POST", ["wiql"]) => {
            let (query, top) = (call.body["query"].as_str().unwrap(), call.query["$top"].parse().unwrap());
            let [after, only] =
                ["Id]>", "Id]="].map(|words| following(query, words).map(|id| id.parse::<u64>().unwrap()));
            let found = world
                .visible(following(query, "ChangedDate]>='").map(|since| since.parse().unwrap()), after.unwrap_or(0));
            let found = found.filter(|(id, _)| only.is_none_or(|only| *id == only)).take(world.page_size.min(top));
            ok(json!({"workItems": found.map(|(id, _)| json!({"id": id})).collect::<Vec<_>>()}))
        }
        ("POST", ["workitemsbatch"]) => {
            let items = call.body["ids"].as_array().unwrap().iter().map(|id| world.get(&id.to_string()).map(item));
            ok(json!({"value": items.chain([None]).collect::<Vec<_>>()}))
        }
        ("GET", ["workitemtypes", "Task", "states"]) => ok(json!({"value": [
            {"name": "Ready", "category": "Proposed"}, {"name": "Live", "category": "Completed"}, {"name": "Binned", "category": "Removed"}]})),
        ("GET", ["workItems", id, "updates"]) => ok(json!({"value": updates(world.get(id).unwrap().1)})),
        ("GET", ["workItems", id, "comments"]) => {
            let (place, comments) = (
                call.query.get("continuationToken").map_or(0, |place| place.parse().unwrap()),
                &world.get(id).unwrap().1.comments,
            );
            let page = comments.get(place).map(|(is_ours, text)| json!({"id": place, "createdBy": {"id": is_ours.to_string()}, "text": format!("<div>{text}</div>")}));
            ok(
                json!({"comments": Vec::from_iter(page), "continuationToken": (place + 1 < comments.len()).then(|| (place + 1).to_string())}),
            )
        }
        ("POST", ["workItems", id, "comments"]) => world.comment(id, None, &call.body["text"]),
        ("PATCH", ["workItems", id, "comments", place]) => world.comment(id, Some(place), &call.body["text"]),
        ("PATCH", ["workitems", id])
            if call.has("content-type", "application/json-patch+json")
                && call.body[0]["path"] == "/fields/Custom.Forecast" =>
        {
            world.write(id, |ticket| ticket.forecast = call.body[0]["value"].as_f64())
        }
        _ => status(400),
    }
}
