//! How many clusters points fall into, by k-means and the silhouette.

use rand::seq::IndexedRandom;

use super::random::{Random, stream};
use super::summary::mean;
use super::vector::squared_distance;

const RESTARTS: usize = 10;
const ROUNDS: usize = 30;
/// A smaller cluster is not counted.
const MIN_MEMBERS: usize = 3;

/// Of the divisions into two to five, takes that with the best silhouette.
pub fn count(points: &[Vec<f64>]) -> usize {
    let mut random = stream(0, 0);
    let distances: Vec<Vec<_>> =
        points.iter().map(|point| points.iter().map(|other| squared_distance(point, other)).collect()).collect();
    let divisions = (2..=5)
        .filter_map(|k| (0..RESTARTS).map(|_| k_means(points, k, &mut random)).min_by(|a, b| a.0.total_cmp(&b.0)));
    let best =
        divisions.map(|(_, clusters)| (silhouette(&distances, &clusters), clusters)).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(0, |(_, clusters)| clusters.iter().filter(|members| members.len() >= MIN_MEMBERS).count()).max(1)
}

/// The summed squared distance to the centres, and each cluster's members.
fn k_means(points: &[Vec<f64>], k: usize, random: &mut Random) -> (f64, Vec<Vec<usize>>) {
    let mut centres: Vec<_> = points.sample(random, k).cloned().collect();
    let (mut spread, mut clusters) = (0.0, Vec::new());
    for _ in 0..ROUNDS {
        let before = std::mem::replace(&mut clusters, vec![Vec::new(); centres.len()]);
        spread = 0.0;
        for (row, point) in points.iter().enumerate() {
            let nearest = centres
                .iter()
                .map(|centre| squared_distance(point, centre))
                .enumerate()
                .min_by(|a, b| a.1.total_cmp(&b.1));
            let (cluster, distance) = nearest.unwrap_or_default();
            clusters[cluster].push(row);
            spread += distance;
        }
        clusters.retain(|members| !members.is_empty());
        if clusters == before {
            break;
        }
        centres = clusters
            .iter()
            .map(|members| {
                (0..points[0].len()).map(|axis| mean(members.iter().map(|&row| points[row][axis]))).collect()
            })
            .collect();
    }
    (spread, clusters)
}

/// On squared distances, as k-means is.
fn silhouette(distances: &[Vec<f64>], clusters: &[Vec<usize>]) -> f64 {
    let widths = clusters.iter().flat_map(|own| {
        own.iter().map(move |&row| {
            let to = |members: &Vec<usize>| {
                mean(members.iter().filter(|&&other| other != row).map(|&other| distances[row][other]))
            };
            let nearest = clusters.iter().filter(|other| *other != own).map(to).reduce(f64::min);
            nearest.map_or(0.0, |nearest| (nearest - to(own)) / nearest.max(to(own)).max(f64::MIN_POSITIVE))
        })
    });
    mean(widths)
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_well_parted_clusters_and_does_not_count_an_outlier() {
        let around = |centres: &[f64]| -> Vec<_> {
            centres.iter().flat_map(|centre| (0..12).map(move |step| vec![centre + f64::from(step) / 12.0])).collect()
        };
        assert_eq!(super::count(&around(&[0.0, 20.0, 40.0])), 3);
        assert_eq!(super::count(&[around(&[0.0]), vec![vec![500.0]]].concat()), 1);
    }
}
