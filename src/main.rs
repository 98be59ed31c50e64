//! The `hints` program.

fn main() -> std::process::ExitCode {
    hints::cli::main()
}
