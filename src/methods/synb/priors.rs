//! The statistical settings of the method. A model stores its own copy, so changing a default here never changes
//! what a stored model answers. Limits, grids and the shapes of priors stand beside the code that uses them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Priors {
    /// ρ: how far a repeated project of a bag moves toward its partner.
    pub displacement: f64,
    /// The partner is the furthest of this many projects of the same bag.
    pub partners: usize,
    /// Near-copies make a bag overstate its evidence, so a basis must gain this many times the usual penalty.
    pub bag_penalty: f64,
    /// A project counts for less once its error passes this many standard deviations.
    pub robust_threshold: f64,

    /// The widths of the Gaussian bases, as shares of the typical distance between two projects.
    pub kernel_widths: [f64; 2],
    pub landmarks: usize,
    /// A number gets one hinge for each so many projects.
    pub projects_per_hinge: usize,
    /// The product of the ratings is a basis if there are this many.
    pub min_ratings: usize,
    pub periods: usize,
    /// The prior variance of a pool of bases, and of the two pools of periods, in units of the noise.
    pub pool_variance: f64,
    pub period_variance: f64,

    /// The history shows what a blank means once it has this many. A short one needs fewer.
    pub enough_examples: usize,
    /// The added standard deviation for each one that a number lies outside the history, as a share of its slope
    /// plus the noise.
    pub extrapolation: f64,

    /// Added to the threshold on t², since errors have heavier tails than normal ones.
    pub large_effect_margin: f64,
    /// In standard deviations of the errors.
    pub least_large_effect: f64,

    /// An outlier is out by this many standard deviations, and by this many times the next smaller error.
    pub outlier_errors: f64,
    pub outlier_gap: f64,
    /// An outlier that is out by a larger factor is mistyped: minutes for hours, or a lost decimal point.
    pub mistyped_factor: f64,

    pub location: TermPrior,
    pub scale: TermPrior,
    pub skew: TermPrior,
    pub exact: TermPrior,
    /// The most that the terms may add to the log scale, and to the skew. Otherwise a few disasters among the largest
    /// projects would give a still larger one a range of many orders of magnitude.
    pub max_log_scale: f64,
    pub max_skew: f64,
    /// The share of a weight's prior variance that returns over the length of a dated history.
    pub forgetting: f64,
    /// Fewer efforts that equal their estimate may be chance.
    pub min_exact: usize,

    /// A quantile of the errors moves half way to the observed one when this many errors lie beyond it.
    pub shape_prior_count: f64,
    /// The tails must reach errors of this many scales as often as they occurred, whatever Student's t says.
    pub far_error: f64,
    /// Past the history's largest effort, the tail is no heavier than a Pareto tail of this index.
    pub pareto_index: f64,
    /// The prior standard deviation of the change from one age band to the next.
    pub age_effect: f64,

    /// How many reference classes there are at most.
    pub classes: usize,
    /// The standard deviation of the log estimates that one draws on. With no estimates, it is a share of the model's error.
    pub class_width: f64,
    /// A class's quantile counts half when this many of its projects lie beyond it.
    pub class_prior_count: f64,
    /// The log odds that the classes add nothing to the model.
    pub class_scepticism: f64,

    /// The prior mean of the correlation between neighbouring errors, if there is any.
    pub period_correlation: f64,
    /// With dates, the periods absorb some of that correlation, and the errors show this share of it.
    pub visible_correlation: f64,
    /// A run keeps at least this share of the correlation of one that is a quarter as long.
    pub least_lasting_correlation: f64,
    /// Work to come shares an error of this many of the team's typical steps between periods.
    pub drift_factor: f64,
    /// Bags share their priors, so models of separate histories would vary this many times as much.
    pub bag_variance_factor: f64,

    pub cold_start: ColdStartPriors,
}

/// For a team that has finished little or nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColdStartPriors {
    /// How efforts differ from the team's estimates, from a borrowed model that starts from those, and from any other.
    pub of_estimates: ErrorPrior,
    pub of_anchored_lender: ErrorPrior,
    pub of_lender: ErrorPrior,
    /// How log efforts vary, where there is nothing to compare them with.
    pub of_nothing: ErrorPrior,
    /// How far teams differ in the log of their spread.
    pub spread_sd: f64,
    /// The share of work that takes exactly its estimate, as if so many projects had shown it.
    pub exact_share: f64,
    pub prior_count: f64,
    /// How the log odds of that change with the log of the estimate.
    pub exact_slope: f64,
    /// The chance that a project's figures are multiples of a step that the team does not really log in. Round
    /// figures are much commoner for a step of more than one unit, such as 40 hours.
    pub chance_of_round_figures: f64,
    pub chance_of_rounder_figures: f64,
    /// Between the errors of work that is done at about the same time.
    pub correlation: f64,
    /// The prior's weight falls by a factor of e with each so many projects. A lender's lasts longer.
    pub fade: f64,
    pub lender_fade: f64,
}

/// The prior of errors in log effort. Each `sd` is a standard deviation between usual teams.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ErrorPrior {
    pub bias: f64,
    pub bias_sd: f64,
    /// On the log of the size: work that is estimated as unusually large tends to take less than that.
    pub slope: f64,
    pub slope_sd: f64,
    pub spread: f64,
}

/// The prior of one regression on sparse terms.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TermPrior {
    /// The variance that the terms of one group add to a project's prediction. 0 leaves the regression out.
    pub variance: f64,
    /// The same for words, and for categories too rare for the ensemble, which no earlier stage has seen.
    pub unseen_variance: f64,
    /// The log odds that there is nothing to learn.
    pub scepticism: f64,
}

impl Default for Priors {
    fn default() -> Self {
        Self {
            displacement: 0.1,
            partners: 6,
            bag_penalty: 1.5,
            robust_threshold: 2.5,
            kernel_widths: [0.8, 0.25],
            landmarks: 100,
            projects_per_hinge: 50,
            min_ratings: 3,
            periods: 20,
            pool_variance: 0.2,
            period_variance: 0.03,
            enough_examples: 25,
            extrapolation: 0.1,
            large_effect_margin: 8.0,
            least_large_effect: 1.5,
            outlier_errors: 5.0,
            outlier_gap: 1.5,
            mistyped_factor: 25.0,
            location: TermPrior { variance: 0.03, unseen_variance: 0.3, scepticism: 1.5 },
            scale: TermPrior { variance: 0.03, unseen_variance: 0.1, scepticism: -2.0 },
            skew: TermPrior { variance: 0.01, unseen_variance: 0.02, scepticism: 2.0 },
            exact: TermPrior { variance: 0.5, unseen_variance: 1.0, scepticism: 1.0 },
            max_log_scale: 1.4,
            max_skew: 0.6,
            forgetting: 0.5,
            min_exact: 2,
            shape_prior_count: 30.0,
            far_error: 4.0,
            pareto_index: 2.0,
            age_effect: 0.6,
            classes: 16,
            class_width: 0.25,
            class_prior_count: 3.0,
            class_scepticism: 2.0,
            period_correlation: 0.1,
            visible_correlation: 0.7,
            least_lasting_correlation: 0.7,
            drift_factor: 1.5,
            bag_variance_factor: 1.3,
            cold_start: ColdStartPriors::default(),
        }
    }
}

impl Default for ColdStartPriors {
    fn default() -> Self {
        let of_lender = ErrorPrior { bias: 0.0, bias_sd: 0.55, slope: 0.0, slope_sd: 0.1, spread: 1.05 };
        Self {
            of_estimates: ErrorPrior { bias: -0.05, bias_sd: 0.1, slope: -0.15, slope_sd: 0.1, spread: 0.83 },
            of_anchored_lender: ErrorPrior { bias_sd: 0.2, ..of_lender },
            of_lender,
            of_nothing: ErrorPrior { bias_sd: 30.0, spread: 1.1, ..of_lender },
            spread_sd: 0.28,
            exact_share: 0.3,
            prior_count: 5.0,
            exact_slope: -0.5,
            chance_of_round_figures: 0.15,
            chance_of_rounder_figures: 0.75,
            correlation: 0.03,
            fade: 40.0,
            lender_fade: 100.0,
        }
    }
}

/// A part of the method that `benches/ablation` leaves out, to measure what it is worth.
#[derive(Clone, Copy, Debug, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    GaussianBases,
    HingeBases,
    RatingProduct,
    Periods,
    SyntheticBootstrap,
    RobustWeights,
    LargeEffects,
    Winsorising,
    Location,
    Scale,
    Skew,
    PointMass,
    EmpiricalShape,
    AgeBands,
    ReferenceClasses,
    SharedErrors,
}

impl Priors {
    /// These priors, with the one setting changed that makes the stage do nothing.
    pub fn without(mut self, stage: Stage) -> Self {
        match stage {
            Stage::GaussianBases => self.landmarks = 0,
            Stage::HingeBases => self.projects_per_hinge = usize::MAX,
            Stage::RatingProduct => self.min_ratings = usize::MAX,
            Stage::Periods => self.periods = 0,
            Stage::SyntheticBootstrap => self.displacement = 0.0,
            Stage::RobustWeights => self.robust_threshold = f64::MAX,
            Stage::LargeEffects => self.large_effect_margin = f64::MAX,
            Stage::Winsorising => self.outlier_gap = f64::MAX,
            Stage::Location => self.location.variance = 0.0,
            Stage::Scale => self.scale.variance = 0.0,
            Stage::Skew => self.skew.variance = 0.0,
            Stage::PointMass => self.min_exact = usize::MAX,
            Stage::EmpiricalShape => (self.shape_prior_count, self.far_error) = (f64::MAX, f64::MAX),
            Stage::AgeBands => self.age_effect = 0.0,
            Stage::ReferenceClasses => self.class_scepticism = 1e30,
            Stage::SharedErrors => {
                (self.period_correlation, self.bag_variance_factor, self.drift_factor) = (f64::MIN_POSITIVE, 0.0, 0.0)
            }
        }
        self
    }

    /// Whether so many blanks, among so many projects, show what a blank means. In a short history, a fifth do.
    pub(super) fn shows_what_blanks_mean(&self, blanks: usize, projects: usize) -> bool {
        blanks >= (projects / 5).clamp(self.enough_examples / 3, self.enough_examples)
    }
}
