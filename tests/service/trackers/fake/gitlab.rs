//! GitLab, in a version that pages issues by offset only.

use serde_json::{Value, json};

use super::{Answer, Call, Stage, Ticket, World, ok, status};

fn issue((id, ticket): (u64, &Ticket)) -> Value {
    json!({"iid": id, "title": ticket.summary, "description": null, "type": "ISSUE", "weight": null,
        "state": if ticket.stage == Stage::Open { "opened" } else { "closed" },
        "labels": if ticket.stage == Stage::Dropped { ["workflow::wontfix"] } else { ["api"] },
        "created_at": ticket.created, "closed_at": ticket.closed(), "milestone": {"title": ticket.release},
        "assignees": [{"name": "A Person"}], "moved_to_id": null, "_links": {"closed_as_duplicate_of": null},
        "time_stats": {"time_estimate": ticket.estimate * 3_600.0, "total_time_spent": ticket.spent * 3_600.0}})
}

fn notes(ticket: &Ticket) -> Vec<Value> {
    let revised = |first: f64| {
        let bodies = [
            format!("added time estimate of {first}h"),
            "added 1h of time spent at 2026-01-01".into(),
            format!("changed time estimate to {}h from {first}h", ticket.estimate),
        ];
        bodies
            .into_iter()
            .zip(0..)
            .map(|(body, hours)| json!({"system": true, "created_at": ticket.after(hours), "body": body}))
    };
    let comments = ticket.comments.iter().enumerate();
    let comments = comments
        .map(|(place, (is_ours, text))| json!({"id": place, "author": {"id": u8::from(*is_ours)}, "body": text}));
    ticket.first_estimate.into_iter().flat_map(revised).chain(comments).collect()
}

pub fn answer(world: &mut World, call: &Call) -> Answer {
    let ["api", "v4", path @ ..] = call.path else { return status(404) };
    match (call.method, path) {
        _ if !call.has("private-token", crate::trackers::TOKEN) => status(401),
        ("GET", ["user"]) => ok(json!({"id": 1, "username": "bot"})),
        ("GET", ["projects", "acme%2Fshop", "issues"]) if call.query.contains_key("pagination") => status(405),
        ("GET", ["projects", "acme%2Fshop", "issues"]) => {
            let (since, page) =
                (call.query.get("updated_after"), call.query.get("page").map_or(1, |page| page.parse().unwrap()));
            let mut issues =
                world.visible(since.map(|since| since.parse().unwrap()), 0).skip((page - 1) * world.page_size);
            let body: Value = issues.by_ref().take(world.page_size).map(issue).collect();
            let query =
                format!("page={}{}", page + 1, since.map_or(String::new(), |since| format!("&updated_after={since}")));
            let link = format!(
                r#"<{0}/x?page=1>; rel="first", <{0}/api/v4/projects/1/issues?{query}>; rel="next""#,
                world.link_origin
            );
            (200, issues.next().map(|_| ("link", link)).into_iter().collect(), body.to_string())
        }
        (_, [_, _, "issues", id, ..]) if world.get(id).is_none() => status(404),
        ("GET", [_, _, "issues", id]) => ok(issue(world.get(id).unwrap())),
        ("GET", [_, _, "issues", id, "notes"]) => ok(notes(world.get(id).unwrap().1).into()),
        ("POST", [_, _, "issues", id, "notes"]) => world.comment(id, None, &call.body["body"]),
        ("PUT", [_, _, "issues", id, "notes", place]) => world.comment(id, Some(place), &call.body["body"]),
        _ => status(404),
    }
}
