//! `--shard K/N`: one of N parts of a job, for as many machines.

/// The parts take turns, so each gets as many as any other, give or take one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    /// Whether the piece of work with this index, from 0, is its own.
    pub fn has(self, index: usize) -> bool {
        index % self.count + 1 == self.number
    }
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard =
            |(number, count): (&str, &str)| Some(Shard { number: number.parse().ok()?, count: count.parse().ok()? });
        let shard = text.split_once('/').and_then(shard).filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or("expected K/N with K from 1 to N, such as 2/4")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shard_counts_from_one() {
        let second: Shard = "2/3".parse().unwrap();
        assert_eq!((0..7).filter(|&index| second.has(index)).collect::<Vec<_>>(), [1, 4]);
        for text in ["0/3", "4/3", "1/0", "1", "a/b", "-1/2", ""] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
