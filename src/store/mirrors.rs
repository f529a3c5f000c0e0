//! A tracker's items as they were last seen, and where the syncing of them stands. Only one sync writes at a time.

use std::collections::HashMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::QueryBuilder;
use uuid::Uuid;

use super::{CHUNK_ROWS, Result, Store, json};
use crate::history::fold;
use crate::trackers::Mirrored;

fn decoded(rows: Vec<String>) -> Result<Vec<Mirrored>> {
    rows.iter().map(|row| Ok(serde_json::from_str(row)?)).collect()
}

pub(super) trait PutItems {
    async fn put_items(&mut self, dataset: Uuid, items: &[Mirrored], pass: Option<Uuid>) -> Result<()>;
}

for_both!(impl PutItems {
    async fn put_items(&mut self, dataset: Uuid, items: &[Mirrored], pass: Option<Uuid>) -> Result<()> {
        for chunk in items.chunks(CHUNK_ROWS) {
            let encoded = chunk.iter().map(json).collect::<Result<Vec<_>>>()?;
            let mut insert = QueryBuilder::new("INSERT INTO tracker_items ");
            insert.push_values(chunk.iter().zip(encoded), |mut row, (Mirrored { item, .. }, encoded)| {
                row.push_bind(dataset).push_bind(fold(&item.key).into_owned()).push_bind(&item.id);
                row.push_bind(pass).push_bind(encoded);
            });
            insert.push(
                " ON CONFLICT (dataset_id, folded_key) DO UPDATE SET item_id = excluded.item_id, item = excluded.item,
                  seen_in = coalesce(excluded.seen_in, tracker_items.seen_in)",
            );
            insert.build().persistent(false).execute(&mut *self).await?;
        }
        Ok(())
    }
});

impl Store {
    pub async fn mirror_state<T: DeserializeOwned>(&self, dataset: Uuid) -> Result<Option<T>> {
        let sql = "SELECT state FROM mirrors WHERE dataset_id = $1";
        let state: Option<String> =
            on_either!(self.readers, |pool| sqlx::query_scalar(sql).bind(dataset).fetch_optional(pool).await?);
        Ok(state.as_deref().map(serde_json::from_str).transpose()?)
    }

    pub async fn set_mirror_state(&self, dataset: Uuid, state: &impl Serialize) -> Result<()> {
        let sql = "INSERT INTO mirrors VALUES ($1, $2) ON CONFLICT (dataset_id) DO UPDATE SET state = $2";
        on_either!(self.writers, |pool| sqlx::query(sql)
            .bind(dataset)
            .bind(json(state)?)
            .execute(pool)
            .await
            .map(drop)?);
        Ok(())
    }

    /// Their keys must differ. With a `pass`, they count as listed in it.
    pub async fn put_items(&self, dataset: Uuid, items: &[Mirrored], pass: Option<Uuid>) -> Result<()> {
        on_either!(self.writers, |pool| pool.acquire().await?.put_items(dataset, items, pass).await)
    }

    /// The next so many, in the order of their folded keys. With a `pass`, only those that it has not listed.
    pub async fn items_after(
        &self,
        dataset: Uuid,
        folded_key: &str,
        pass: Option<Uuid>,
        limit: i64,
    ) -> Result<Vec<Mirrored>> {
        let sql = "SELECT item FROM tracker_items WHERE dataset_id = $1 AND folded_key > $2
                   AND ($3 IS NULL OR seen_in IS NULL OR seen_in <> $3) ORDER BY folded_key LIMIT $4";
        decoded(on_either!(self.readers, |pool| {
            sqlx::query_scalar(sql).bind(dataset).bind(folded_key).bind(pass).bind(limit).fetch_all(pool).await?
        }))
    }

    /// In the order asked.
    pub async fn items(&self, dataset: Uuid, folded_keys: &[String]) -> Result<Vec<Mirrored>> {
        let mut found: HashMap<String, String> = HashMap::new();
        on_either!(self.readers, |pool| {
            for chunk in folded_keys.chunks(CHUNK_ROWS) {
                let mut select = QueryBuilder::new("SELECT folded_key, item FROM tracker_items WHERE dataset_id = ");
                let mut keys = select.push_bind(dataset).push(" AND folded_key IN (").separated(", ");
                chunk.iter().for_each(|key| _ = keys.push_bind(key));
                found.extend(
                    select.push(")").build_query_as::<(String, String)>().persistent(false).fetch_all(pool).await?,
                );
            }
        });
        decoded(folded_keys.iter().filter_map(|key| found.remove(key)).collect())
    }

    /// There may be several, if the item's key has changed.
    pub async fn items_by_id(&self, dataset: Uuid, item_id: &str) -> Result<Vec<Mirrored>> {
        let sql = "SELECT item FROM tracker_items WHERE dataset_id = $1 AND item_id = $2";
        decoded(on_either!(self.readers, |pool| sqlx::query_scalar(sql)
            .bind(dataset)
            .bind(item_id)
            .fetch_all(pool)
            .await?))
    }

    /// How many there are, and how many of them the pass has listed.
    pub async fn count_items(&self, dataset: Uuid, pass: Option<Uuid>) -> Result<(i64, i64)> {
        let sql = "SELECT count(*), count(*) FILTER (WHERE seen_in = $2) FROM tracker_items WHERE dataset_id = $1";
        Ok(on_either!(self.readers, |pool| sqlx::query_as(sql).bind(dataset).bind(pass).fetch_one(pool).await?))
    }

    pub async fn delete_item(&self, dataset: Uuid, folded_key: &str) -> Result<()> {
        let sql = "DELETE FROM tracker_items WHERE dataset_id = $1 AND folded_key = $2";
        on_either!(self.writers, |pool| sqlx::query(sql)
            .bind(dataset)
            .bind(folded_key)
            .execute(pool)
            .await
            .map(drop)?);
        Ok(())
    }
}
