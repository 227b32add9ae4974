//! The measurement of several classes, as a record of each.

use tiltyard_results::measured::{MeasuredClass, MeasuredMutant};

use crate::{Measurement, Target};

impl Measurement {
    /// A record for each class of the target that it was made on; none without their coverage.
    pub fn by_class(&self, target: &Target) -> Vec<MeasuredClass> {
        let coverage = self.coverage.iter().chain(&self.other_coverage);
        let class = |(class, coverage): (&str, &crate::Coverage)| MeasuredClass {
            class: class.into(),
            src: None,
            counters: Some(coverage.counters.clone()),
            coverage: coverage.clone(),
            mutants: self.mutant_results.as_ref().map(|_| Vec::new()),
        };
        let mut classes = Vec::from_iter(target.subject.all().zip(coverage).map(class));
        for (mutant, result) in target
            .mutants()
            .iter()
            .zip(self.mutant_results.iter().flatten())
        {
            let own = classes
                .get_mut(mutant.owner)
                .and_then(|it| it.mutants.as_mut());
            own.into_iter().for_each(|own| {
                own.push(MeasuredMutant {
                    id: mutant.id,
                    method: mutant.method.clone(),
                    line: mutant.line,
                    operator: mutant.operator.clone(),
                    description: mutant.description.clone(),
                    site: Some(mutant.site.clone()),
                    verdict: result.verdict,
                    killed_by: result.killed_by.clone(),
                });
            });
        }
        classes
    }
}
