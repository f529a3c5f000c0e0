//! What a timesheet's rows are added up by.

use std::rc::Rc;

use super::codes::Codes;
use super::keys::Keys;
use super::sheet::Sheet;
use crate::import::status::mostly;

/// As `group_by`, it says that each row is an item of its own.
pub const NO_GROUPS: &str = "none";
/// In an id, between a project and its task.
pub const LEVEL_MARK: &str = " / ";

#[derive(Clone)]
pub struct Tasks {
    /// From the widest to the narrowest, such as client, project and task. Each is a column's place and its values.
    pub levels: Vec<(usize, Codes)>,
    /// If it goes by the key in the narrowest, such as `PAY-12` in `PAY-12 Refunds`.
    keys: Option<Rc<Keys>>,
    pub codes: Codes,
}

impl Tasks {
    pub fn of(sheet: &Sheet, place: usize) -> Self {
        let codes = Codes::of(sheet.table, place).filled_down();
        Self { levels: vec![(place, codes.clone())], keys: None, codes }
    }

    pub fn of_keys(sheet: &Sheet, place: usize) -> Self {
        let keys = Keys::among(sheet.table.sample(place));
        let codes = Codes::of_part(sheet.table, place, |cell| keys.find(cell)).filled_down();
        Self { levels: vec![(place, codes.clone())], keys: Some(keys.into()), codes }
    }

    pub fn within(self, outer: Self) -> Self {
        let codes = outer.levels.iter().fold(self.codes, |codes, (_, outer)| codes.within(outer));
        Self { levels: [outer.levels, self.levels].concat(), codes, ..self }
    }

    /// Two projects may each have a task of one name or number. A key that only one of them has stands alone.
    pub fn scoped(self, sheet: &Sheet, outer: Option<Self>) -> Self {
        let Some(scoped) = outer.map(|outer| self.clone().within(outer)) else { return self };
        let is_unique = 10 * scoped.codes.count() <= 11 * self.codes.count();
        if self.has_keys(sheet) && is_unique { self } else { scoped }
    }

    pub fn place(&self) -> usize {
        self.levels[self.levels.len() - 1].0
    }

    pub fn is_by_key(&self) -> bool {
        self.keys.is_some()
    }

    /// Whether its cells are keys, as against names.
    pub fn holds_keys(&self, sheet: &Sheet) -> bool {
        let is_key = |cell: &str| {
            !cell.contains([' ', '/']) && cell.is_ascii() && cell.contains(|mark: char| mark.is_ascii_digit())
        };
        sheet.names[self.place()].is_key() || mostly(&sheet.table.sample(self.place()), is_key)
    }

    pub fn has_keys(&self, sheet: &Sheet) -> bool {
        self.is_by_key() || self.holds_keys(sheet)
    }

    /// Of the task that a row belongs to.
    pub fn id(&self, sheet: &Sheet, row: usize) -> String {
        let part = |(place, codes): &(usize, Codes)| {
            let cell = sheet.table.rows[codes.first_rows[codes.of_row[row]? as usize]].cell(*place);
            self.keys.as_ref().filter(|_| *place == self.place()).map_or(Some(cell), |keys| keys.find(cell))
        };
        let tidy = |part: &str| part.split_whitespace().collect::<Vec<_>>().join(" ").replace(LEVEL_MARK, "/");
        self.levels.iter().filter_map(part).map(tidy).collect::<Vec<_>>().join(LEVEL_MARK)
    }
}
