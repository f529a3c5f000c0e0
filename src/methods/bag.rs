//! Bootstrap bags whose repeats are displaced into synthetic projects (Song, Minku and Yao, Algorithm 1).

use rand::RngExt;

use crate::stats::random::Random;

/// A project of a bag: a real one, or a repeat that is moved toward another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub row: usize,
    pub toward: Option<usize>,
}

impl Member {
    /// Eq. 3, for any one quantity of a project.
    #[inline]
    pub fn mix(self, displacement: f64, of_row: impl Fn(usize) -> f64) -> f64 {
        match self.toward {
            Some(other) => (1.0 - displacement) * of_row(self.row) + displacement * of_row(other),
            None => of_row(self.row),
        }
    }
}

/// How often each of `rows` rows comes up in `draws` draws with replacement.
pub fn resample(rows: usize, draws: usize, random: &mut Random) -> Vec<u32> {
    let mut counts = vec![0; rows];
    for _ in 0..draws {
        counts[random.random_range(0..rows)] += 1;
    }
    counts
}

/// Keeps one copy of each row that was drawn. `partner(row, k)` names the row that its k-th repeat moves toward.
pub fn displace(counts: &[u32], mut partner: impl FnMut(usize, usize) -> usize) -> Vec<Member> {
    let copies = counts.iter().enumerate().flat_map(|(row, &count)| (0..count as usize).map(move |copy| (row, copy)));
    copies.map(|(row, copy)| Member { row, toward: copy.checked_sub(1).map(|repeat| partner(row, repeat)) }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_repeat_moves_toward_its_own_partner() {
        let members = displace(&[3, 0, 1], |_, repeat| [2, 1][repeat]);
        let efforts = [10.0, 50.0, 110.0];
        let mixed: Vec<_> = members.iter().map(|member| member.mix(0.1, |row| efforts[row])).collect();
        assert_eq!(mixed, [10.0, 20.0, 14.0, 110.0]);
    }
}
