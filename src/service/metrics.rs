//! What an instance counts, for Prometheus. No label holds a user's text.

use std::time::Duration;

use prometheus::core::Collector;
use prometheus::{HistogramVec, IntCounterVec, IntGauge, IntGaugeVec, Registry, histogram_opts, opts};

use crate::store::{Queue, Status};

const REQUEST_SECONDS: [f64; 10] = [0.000_25, 0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 5.0, 30.0, 120.0];
const JOB_SECONDS: [f64; 7] = [0.1, 1.0, 5.0, 30.0, 120.0, 600.0, 3_600.0];

pub struct Metrics {
    pub(super) registry: Registry,
    requests: IntCounterVec,
    request_seconds: HistogramVec,
    jobs_ended: IntCounterVec,
    job_seconds: HistogramVec,
    pub(super) jobs: IntGaugeVec,
    pub(super) database_up: IntGauge,
    pub(super) model_cache_bytes: IntGauge,
}

impl Metrics {
    pub(super) fn new() -> prometheus::Result<Self> {
        fn listed<C: Collector + Clone + 'static>(registry: &Registry, metric: C) -> prometheus::Result<C> {
            registry.register(Box::new(metric.clone())).map(|()| metric)
        }
        let registry = Registry::new();
        #[cfg(target_os = "linux")]
        registry.register(Box::new(prometheus::process_collector::ProcessCollector::for_self()))?;
        let counter = |name, help, labels| listed(&registry, IntCounterVec::new(opts!(name, help), labels)?);
        let gauge = |name, help| listed(&registry, IntGauge::new(name, help)?);
        let histogram = |name, help, label, buckets: &[f64]| {
            listed(&registry, HistogramVec::new(histogram_opts!(name, help, buckets.to_vec()), &[label])?)
        };
        let jobs = opts!("effortcast_jobs", "Jobs that have not ended, on all instances.");
        Ok(Self {
            requests: counter(
                "effortcast_http_requests_total",
                "Requests that were answered.",
                &["method", "route", "status"][..],
            )?,
            request_seconds: histogram(
                "effortcast_http_request_duration_seconds",
                "The time to answer.",
                "route",
                &REQUEST_SECONDS,
            )?,
            jobs_ended: counter("effortcast_jobs_ended_total", "Jobs that this instance ended.", &["queue", "status"])?,
            job_seconds: histogram(
                "effortcast_job_duration_seconds",
                "The time that a job ran.",
                "queue",
                &JOB_SECONDS,
            )?,
            jobs: listed(&registry, IntGaugeVec::new(jobs, &["queue", "state"])?)?,
            database_up: gauge("effortcast_database_up", "Whether the database answers.")?,
            model_cache_bytes: gauge("effortcast_model_cache_bytes", "The size of the models that are kept ready.")?,
            registry,
        })
    }

    pub fn count_request(&self, method: &str, route: &str, status: &str, time: Duration) {
        self.requests.with_label_values(&[method, route, status]).inc();
        self.request_seconds.with_label_values(&[route]).observe(time.as_secs_f64());
    }

    pub(super) fn count_job(&self, queue: Queue, status: Status) {
        self.jobs_ended.with_label_values(&[queue.name(), &status.to_string()]).inc();
    }

    pub(super) fn time_job(&self, queue: Queue, time: Duration) {
        self.job_seconds.with_label_values(&[queue.name()]).observe(time.as_secs_f64());
    }
}
