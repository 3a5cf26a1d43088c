//! Strings in which a number may stand before each unit, such as `"15min"` and `"1h30min"`.

/// The units of such a string, as slices of it. One with a hyphen, such as `"WOM-1MON"`, is never
/// divided.
pub(crate) fn counted_units(text: &str) -> Vec<&str> {
    let is_count = |c: char| c.is_ascii_digit() || "-+. ".contains(c);
    let rest = text.trim_start_matches(is_count);
    if rest.contains('-') || !rest.ends_with(char::is_alphabetic) {
        return vec![rest];
    }
    rest.split(is_count).filter(|unit| !unit.is_empty()).collect()
}
