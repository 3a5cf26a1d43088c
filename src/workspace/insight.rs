//! What an editor shows beside findings: hovers, completions and the state of the pins.
