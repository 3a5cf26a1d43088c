use std::process::ExitCode;

fn main() -> ExitCode {
    versicode_lsp::run()
}
