use std::process::ExitCode;

/// The analysis makes many small allocations, on which the system's allocator spends a fifth of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    versicode_lsp::run()
}
