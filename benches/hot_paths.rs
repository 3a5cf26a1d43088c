//! The steps that decide the time of a check and of an edit: `cargo bench --features internals`.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use versicode_lsp::internals::{Checker, bench};

const PINS: [&str; 3] = ["numpy==1.26.4", "pandas==2.1.4", "scipy==1.11.4"];
const IMPORTS: &str = "import numpy as np\nimport pandas as pd\nfrom scipy import stats\n";
const CLASS: &str = r#"
class ModelN:
    """Holds a table, and sums it up."""

    def __init__(self, rows, weights=None):
        self.table = pd.DataFrame(rows, columns=["day", "value"]).dropna()
        self.weights = np.ones(len(rows)) if weights is None else np.asarray(weights)

    def scores(self, limit=1.5):
        values = self.table["value"].to_numpy(dtype=np.float)
        for power in range(3):
            if values.max() > limit:
                values = np.log1p(values) * self.weights**power
        return stats.zscore(values), f"{len(values)} rows"
"#;

/// A module of about `classes` times fourteen lines, with a finding in each class.
fn module(classes: usize) -> String {
    let class = |number| CLASS.replace("ModelN", &format!("Model{number}"));
    IMPORTS.to_owned() + &(0..classes).map(class).collect::<String>()
}

fn parsing(criterion: &mut Criterion) {
    let valid = module(400);
    let half_typed = valid.replacen("class Model200", "total = max(\nclass Model200", 1);
    let mut group = criterion.benchmark_group("parse");
    group.throughput(Throughput::Bytes(valid.len() as u64));
    group.bench_function("valid", |b| b.iter(|| bench::parse(black_box(&valid))));
    group.bench_function("half typed", |b| b.iter(|| bench::parse(black_box(&half_typed))));
    group.finish();
}

fn checking(criterion: &mut Criterion) {
    let checker = Checker::new(&PINS);
    let mut group = criterion.benchmark_group("check");
    for classes in [40, 400] {
        let (code, mut edits) = (module(classes), 0..);
        assert_eq!(bench::findings(&checker, &code), classes);
        // Each round has another text, as after a keystroke, so that no summary is reused.
        let mut edited = || format!("{code}# {}", edits.next().unwrap_or(0u64));
        group.throughput(Throughput::Bytes(code.len() as u64));
        group.bench_function(BenchmarkId::new("classes", classes), |b| {
            b.iter(|| bench::findings(&checker, &edited()));
        });
    }
    group.finish();
}

fn decoding(criterion: &mut Criterion) {
    let history = include_bytes!("../data/histories/pandas.history");
    criterion.bench_function("decode a history", |b| b.iter(|| bench::decode(black_box(history))));
}

criterion_group!(benches, parsing, checking, decoding);
criterion_main!(benches);
