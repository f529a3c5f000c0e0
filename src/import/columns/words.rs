//! The words that columns' names are understood by.

pub type Words = &'static [&'static str];

pub const PLAN: Words = &[
    "estimate",
    "estimated",
    "estimates",
    "estimation",
    "est",
    "quote",
    "quoted",
    "planned",
    "plan",
    "budget",
    "budgeted",
    "forecast",
    "bid",
    "baseline",
    "sold",
    "scoped",
    "allocated",
    "allotted",
    "contracted",
    "proposed",
    "predicted",
    "expected",
    "target",
    "due",
    "scheduled",
    "deadline",
    "geschätzter",
    "geplant",
    "schätzung",
];
pub const DONE: Words =
    &["actual", "actuals", "act", "spent", "logged", "worked", "billed", "invoiced", "booked", "timesheet", "ist"];
pub const EFFORT: Words =
    &["effort", "hours", "hrs", "aufwand", "stunden", "heures", "horas", "personentage", "mandays", "manmonths"];
pub const WORK: Words = &["project", "job", "ticket", "issue", "task", "case", "bid"];
pub const NUMBERING: Words = &["#", "no", "nr", "number"];
pub const PEOPLE: Words = &["person", "man", "staff"];
pub const FILLER: Words = &[
    "total", "time", "work", "in", "of", "the", "our", "team", "dev", "project", "original", "first", "initial",
    "real", "pm", "pd", "md",
];
/// With one of these, `hours` or `effort` is not an amount of work done.
pub const NOT_AMOUNT: Words = &[
    "multiplier",
    "factor",
    "driver",
    "adjustment",
    "points",
    "available",
    "capacity",
    "experience",
    "sla",
    "weekly",
    "daily",
    "rate",
    "per",
    "level",
    "rating",
    "class",
    "category",
    "timezone",
    "offset",
    "overlap",
    "office",
    "opening",
    "money",
    "usd",
    "eur",
    "gbp",
];
pub const HINDSIGHT: Words = &[
    "duration",
    "elapsed",
    "dauer",
    "overrun",
    "overspend",
    "underrun",
    "variance",
    "deviation",
    "slippage",
    "slip",
    "delay",
    "remaining",
    "final",
    "revised",
    "rework",
    "overtime",
    "found",
    "eac",
    "outcome",
    "resolution",
    "lessons",
    "retrospective",
    "cost",
    "profit",
    "margin",
];
/// Counts of these come from testing and from use.
pub const FAULTS: Words =
    &["defects", "defect", "bugs", "faults", "failures", "incidents", "complaints", "escapes", "reopens"];
/// These are judged after the work, whether as numbers or in words.
pub const AFTERWARDS: Words =
    &["satisfaction", "achieved", "realised", "realized", "afterwards", "hindsight", "postmortem", "eqf"];
pub const RATES: Words = &["productivity", "pdr", "npdr", "velocity", "throughput", "mre", "accuracy", "efficiency"];
pub const SIZE: Words = &[
    "size",
    "loc",
    "kloc",
    "sloc",
    "ksloc",
    "kdsi",
    "fp",
    "afp",
    "ufp",
    "cfp",
    "ucp",
    "points",
    "screens",
    "reports",
    "pages",
    "features",
    "requirements",
    "stories",
    "entities",
    "transactions",
    "interfaces",
    "modules",
];
pub const OF_SIZE: Words = &[
    "function",
    "story",
    "use",
    "case",
    "adjusted",
    "unadjusted",
    "number",
    "no",
    "of",
    "count",
    "total",
    "in",
    "code",
    "project",
    "new",
    "#",
];
/// A run-together name is split at these: `ACTUALEFFORT`, `recordnumber`.
pub const STEMS: Words = &[
    "estimated",
    "estimate",
    "actual",
    "planned",
    "quoted",
    "effort",
    "duration",
    "hours",
    "spent",
    "number",
    "name",
    "points",
    "project",
    "date",
    "person",
];
