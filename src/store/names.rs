//! The names of models, which outlive their versions.

use super::Result;

pub(super) trait Names {
    /// Holds off trainings under the name. One that was under way is seen only by the statements after this.
    async fn lock_name(&mut self, name: &str) -> Result<()>;

    /// It must be locked. A kept forecast holds on to its name, so that `name@version` goes on meaning the model that made it.
    async fn forget_name_if_unused(&mut self, name: &str) -> Result<()>;
}

for_both!(impl Names {
    async fn lock_name(&mut self, name: &str) -> Result<()> {
        sqlx::query("UPDATE model_names SET retrains = retrains WHERE name = $1").bind(name).execute(self).await?;
        Ok(())
    }

    async fn forget_name_if_unused(&mut self, name: &str) -> Result<()> {
        let sql = "DELETE FROM model_names WHERE name = $1 AND NOT EXISTS (SELECT 1 FROM models WHERE name = $1)
                   AND NOT EXISTS (SELECT 1 FROM forecasts WHERE model_name = $1)";
        sqlx::query(sql).bind(name).execute(self).await?;
        Ok(())
    }
});
