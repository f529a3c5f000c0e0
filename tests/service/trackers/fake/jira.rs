//! Jira Cloud and Jira Data Center.

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::{Answer, Call, Stage, Ticket, World, following, ok, status};

fn time(time: DateTime<Utc>) -> String {
    time.with_timezone(&"+01:00".parse::<chrono::FixedOffset>().unwrap()).format("%Y-%m-%dT%H:%M:%S%.3f%z").to_string()
}

fn rich(text: &str, is_cloud: bool) -> Value {
    let document = json!({"type": "doc", "version": 1, "content": [{"type": "paragraph", "content": [{"type": "text", "text": text}]}]});
    if is_cloud { document } else { text.into() }
}

fn issue((id, ticket): (u64, &Ticket), is_cloud: bool) -> Value {
    let (category, resolution) = match ticket.stage {
        Stage::Open => ("new", None),
        Stage::Done => ("done", Some(json!({"name": "Done"}))),
        Stage::Dropped => ("done", Some(json!({"name": "Won't Do"}))),
    };
    let sprint = if is_cloud {
        json!({"name": "One, two"})
    } else {
        json!("com.atlassian.greenhopper.service.sprint.Sprint@1f[id=7,name=One, two,goal=]")
    };
    json!({"id": id.to_string(), "key": format!("A-{id}"), "fields": {
        "summary": ticket.summary, "description": rich(&"some words ".repeat(60), is_cloud), "project": {"key": "A"},
        "issuetype": {"name": "Task"}, "priority": null, "labels": ["api"], "components": [], "assignee": {"displayName": "A Person"},
        "status": {"name": "Whatever", "statusCategory": {"key": category}}, "resolution": resolution,
        "created": time(ticket.created), "resolutiondate": ticket.closed().map(time),
        "timespent": (ticket.spent > 0.0).then_some(ticket.spent * 3_600.0), "timeoriginalestimate": ticket.estimate * 3_600.0,
        "fixVersions": [{"name": ticket.release}], "customfield_2": [sprint], "parent": (id > 33).then(|| json!({"key": "A-30"}))}})
}

fn histories(ticket: &Ticket) -> Vec<Value> {
    let revised = |first: f64| {
        let change = json!({"field": "timeoriginalestimate", "from": (first * 3_600.0).to_string(), "to": (ticket.estimate * 3_600.0).to_string()});
        [
            json!({"created": time(ticket.after(1)), "items": [{"field": "status", "to": "3"}]}),
            json!({"created": time(ticket.after(2)), "items": [change]}),
        ]
    };
    ticket.first_estimate.into_iter().flat_map(revised).collect()
}

pub fn answer(world: &mut World, call: &Call, is_cloud: bool) -> Answer {
    let ["rest", "api", version, path @ ..] = call.path else { return status(404) };
    if *version != if is_cloud { "3" } else { "2" } {
        return status(404);
    }
    if !(if is_cloud { call.is_basic("bot@example.com") } else { call.is_bearer() }) {
        return if path[0] == "search" { ok(json!({"issues": []})) } else { status(401) };
    }
    let jql = call.body["jql"].as_str().unwrap_or_default();
    let [since, from] = ["updated >= ", "created >= "]
        .map(|words| DateTime::from_timestamp_millis(following(jql, words)?.parse().ok()?));
    let text = if is_cloud { &call.body["body"]["content"][0]["content"][0]["text"] } else { &call.body["body"] };
    match (call.method, path) {
        ("GET", ["myself"]) => ok(json!({"accountId": "bot", "name": "bot", "displayName": "Bot"})),
        ("GET", ["field"]) => ok(json!([
            {"id": "customfield_1", "name": "Story Points"}, {"id": "customfield_2", "name": "Sprint"},
            {"id": "customfield_3", "name": "Forecast"}, {"id": "timeoriginalestimate", "name": "Original estimate"}])),
        ("GET", ["status"]) => ok(json!([{"id": "3", "statusCategory": {"key": "indeterminate"}}])),
        // Its first page is empty, and yet not the last.
        ("POST", ["search", "jql"]) if is_cloud => {
            let Some(after) = call.body["nextPageToken"].as_str() else {
                return ok(json!({"issues": [], "nextPageToken": "0"}));
            };
            let page: Vec<_> = world.visible(since, after.parse().unwrap()).take(world.page_size).collect();
            let next = page.last().filter(|_| page.len() == world.page_size).map(|(id, _)| id.to_string());
            ok(
                json!({"issues": page.into_iter().map(|ticket| issue(ticket, true)).collect::<Vec<_>>(), "nextPageToken": next}),
            )
        }
        ("POST", ["search"]) if is_cloud => status(410),
        ("POST", ["search"]) if call.body["startAt"].as_u64() > Some(9_900) => status(500),
        ("POST", ["search"]) => {
            let all = || world.visible(since, 0).filter(|(_, ticket)| Some(ticket.created) >= from);
            let page = all().skip(call.body["startAt"].as_u64().unwrap() as usize).take(world.page_size);
            ok(json!({"total": all().count(), "issues": page.map(|ticket| issue(ticket, false)).collect::<Vec<_>>()}))
        }
        (_, ["issue", id, ..]) if world.get(id).is_none() => status(404),
        ("GET", ["issue", id, rest @ ..]) => {
            let found @ (_, ticket) = world.get(id).unwrap();
            let comments = ticket.comments.iter().enumerate().map(|(place, (is_ours, text))| {
                let author = if *is_ours { "bot" } else { "other" };
                json!({"id": place.to_string(), "author": {"accountId": author, "name": author}, "body": rich(text, is_cloud)})
            });
            match rest {
                ["comment"] => {
                    let page: Vec<_> = comments.skip(call.query["startAt"].parse().unwrap()).take(1).collect();
                    ok(json!({"total": ticket.comments.len(), "comments": page}))
                }
                ["changelog"] if is_cloud => ok(json!({"total": histories(ticket).len(), "values": histories(ticket)})),
                [] if call.query.contains_key("expand") => ok(json!({"changelog": {"histories": histories(ticket)}})),
                [] => ok(issue(found, is_cloud)),
                _ => status(404),
            }
        }
        ("POST", ["issue", id, "comment"]) => world.comment(id, None, text),
        ("PUT", ["issue", id, "comment", place]) => world.comment(id, Some(place), text),
        ("PUT", ["issue", id]) => {
            world.write(id, |ticket| ticket.forecast = call.body["fields"]["customfield_3"].as_f64())
        }
        _ => status(404),
    }
}
