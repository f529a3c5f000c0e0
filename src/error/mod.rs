//! A refusal, as data: what is wrong, where, and which options would settle it. The API, the command and the page each
//! put that in their own terms.

mod code;

use std::fmt::{self, Display};

pub use code::Code;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const MAX_CHOICES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: Code,
    /// What is wrong, starting in lower case and with no full stop. It quotes its `field` in backticks.
    pub cause: String,
    pub field: Option<Field>,
    /// Any one of them would settle it.
    pub remedies: Vec<Remedy>,
}

pub type Result<T> = std::result::Result<T, Error>;

/// The part of a request that is at fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", content = "name", rename_all = "snake_case")]
#[schema(as = ProblemField)]
pub enum Field {
    Parameter(String),
    /// A column of a file, or a feature of a question.
    Column(String),
}

/// An option to add to the request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Remedy {
    #[schema(example = "status")]
    pub option: String,
    /// Null if it is for the user to choose.
    #[schema(example = "Stage")]
    pub value: Option<String>,
    /// When this one is right.
    #[schema(example = "if it says which rows are finished")]
    pub when: Option<String>,
}

/// How one interface speaks of parameters.
pub trait Terms {
    /// What the user does to apply a remedy, such as "add".
    const VERB: &str;

    fn parameter(name: &str) -> String;

    fn setting(option: &str, value: Option<&str>) -> String;
}

pub struct ApiTerms;

impl Terms for ApiTerms {
    const VERB: &str = "add";

    fn parameter(name: &str) -> String {
        format!("`{name}`")
    }

    fn setting(option: &str, value: Option<&str>) -> String {
        format!("`{option}={}`", value.unwrap_or("NAME"))
    }
}

impl Code {
    pub fn because(self, cause: impl Into<String>) -> Error {
        Error { code: self, cause: cause.into(), field: None, remedies: Vec::new() }
    }
}

impl Error {
    pub fn in_parameter(self, name: &str) -> Self {
        Self { field: Some(Field::Parameter(name.into())), ..self }
    }

    pub fn in_column(self, name: &str) -> Self {
        Self { field: Some(Field::Column(name.into())), ..self }
    }

    /// Says which part of a list or a body is at fault.
    pub fn at(self, place: impl Display) -> Self {
        Self { cause: format!("{place}: {}", self.cause), ..self }
    }

    /// Adds a remedy. Its `value` and `when` may be empty.
    pub fn remedy(mut self, option: &str, value: &str, when: &str) -> Self {
        let [value, when] = [value, when].map(|text| (!text.is_empty()).then(|| text.to_owned()));
        self.remedies.push(Remedy { option: option.into(), value, when });
        self
    }

    /// Adds a remedy for each of the first few values.
    pub fn choose<'a>(self, option: &str, values: impl IntoIterator<Item = &'a str>) -> Self {
        let mut values = values.into_iter();
        let error = values.by_ref().take(MAX_CHOICES).fold(self, |error, value| error.remedy(option, value, ""));
        values.take(1).fold(error, |error, _| error.remedy(option, "", "for another"))
    }

    pub fn worded<T: Terms>(&self) -> String {
        let mut message = match &self.field {
            Some(Field::Parameter(name)) => self.cause.replacen(&format!("`{name}`"), &T::parameter(name), 1),
            _ => self.cause.clone(),
        };
        for (place, Remedy { option, value, when }) in self.remedies.iter().enumerate() {
            message += &match place {
                0 => format!("; {} ", T::VERB),
                _ if when.is_none() && self.remedies.len() == 2 => " or ".into(),
                _ => ", or ".into(),
            };
            message += &T::setting(option, value.as_deref());
            message.extend(when.iter().map(|when| format!(" {when}")));
        }
        message
    }

    /// The cause goes to the log only, since it may hold what a client must not see.
    pub fn internal(cause: &impl Display) -> Self {
        tracing::error!(%cause, "internal error");
        Code::Internal.because("something went wrong in the service; its log has the cause")
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.worded::<ApiTerms>())
    }
}

impl std::error::Error for Error {}
