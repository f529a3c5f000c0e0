//! A tracker's word that an item has changed. Only the item's id is taken from it, and the item is then fetched, so
//! it does not matter if a delivery comes twice, late or out of order.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use reqwest::header::HeaderMap;
use serde_json::Value;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::lenient::Lenient;
use super::{Connection, Kind};

const MAX_ID_LENGTH: usize = 200;

/// The delivery does not carry the connection's secret.
#[derive(Debug)]
pub struct Forged;

impl Connection {
    /// The id of the item that a delivery is about, if it is about one.
    pub fn read_webhook(&self, headers: &HeaderMap, body: &[u8]) -> Result<Option<String>, Forged> {
        let secret = self.webhook_secret().ok_or(Forged)?;
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let is_signed = |name| header(name).is_some_and(|signature| is_signed(&secret, body, signature));
        let is_secret = |given: &[u8]| bool::from(Sha256::digest(given).ct_eq(&Sha256::digest(&secret)));
        let has_password = || header("authorization").and_then(password).is_some_and(|given| is_secret(&given));
        let (is_genuine, places): (_, &[_]) = match self.kind {
            Kind::JiraCloud => (is_signed("x-hub-signature"), &["/issue/id", "/worklog/issueId"]),
            Kind::JiraDc => (is_signed("x-hub-signature") || has_password(), &["/issue/id", "/worklog/issueId"]),
            Kind::Gitlab => {
                (header("x-gitlab-token").is_some_and(|given| is_secret(given.as_bytes())), &["/object_attributes/iid"])
            }
            Kind::Redmine => (is_signed("x-redmine-signature-256"), &["/data/issue/id", "/data/time_entry/issue/id"]),
            // In an update, `resource.id` is the number of the update, and `workItemId` may be 0.
            Kind::AzureDevops => (has_password(), &["/resource/workItemId", "/resource/revision/id", "/resource/id"]),
            Kind::Github => {
                (is_signed("x-hub-signature-256"), &["/projects_v2_item/content_node_id", "/issue/node_id"])
            }
        };
        if !is_genuine {
            return Err(Forged);
        }
        let event: Value = serde_json::from_slice(body).unwrap_or_default();
        let is_id = |id: &String| {
            id != "0"
                && id.len() <= MAX_ID_LENGTH
                && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-=".contains(&byte))
        };
        Ok(places.iter().filter_map(|place| event.pointer(place)?.text()).find(is_id))
    }
}

/// Compares in constant time.
fn is_signed(secret: &str, body: &[u8], signature: &str) -> bool {
    let signature = signature.strip_prefix("sha256=").and_then(|digits| hex::decode(digits).ok());
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).ok();
    mac.zip(signature).is_some_and(|(mac, signature)| mac.chain_update(body).verify_slice(&signature).is_ok())
}

fn password(authorization: &str) -> Option<Vec<u8>> {
    let pair = BASE64_STANDARD.decode(authorization.strip_prefix("Basic ")?).ok()?;
    pair.splitn(2, |byte| *byte == b':').nth(1).map(Vec::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From `printf '{}' | openssl dgst -sha256 -hmac s3cret`.
    #[test]
    fn a_signature_is_of_the_raw_bytes() {
        let signature = "sha256=adbde1ce40c89c14215687d5d762a47df6dfaefcfad61e2e86718ffc8498571b";
        assert!(is_signed("s3cret", b"{}", signature));
        assert!(
            !is_signed("s3cret", b"{ }", signature)
                && !is_signed("s3cret", b"{}", &signature[..15])
                && !is_signed("other", b"{}", signature)
        );
    }
}
