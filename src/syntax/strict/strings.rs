//! String literals, with the fields of f-strings and t-strings.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{
    ConversionFlag, InterpolatedElement, InterpolatedStringElements, StringFlags, StringLike,
    StringLikePart,
};
use ruff_text_size::{Ranged, TextRange};

use super::Builder;

impl Builder<'_> {
    pub(super) fn strings(&mut self, strings: StringLike, field: &'static str) {
        let each = |this: &mut Self, field| {
            for part in strings.parts() {
                this.group("string", field, |this| this.parts_of_string(part));
            }
        };
        if strings.is_implicit_concatenated() {
            self.group("concatenated_string", field, |this| each(this, ""));
        } else {
            each(self, field);
        }
    }

    fn parts_of_string(&mut self, string: StringLikePart) {
        let elements = match string {
            StringLikePart::FString(string) => Some(&string.elements),
            StringLikePart::TString(string) => Some(&string.elements),
            _ => None,
        };
        let (flags, whole) = (string.flags(), string.range());
        let content = whole.add_start(flags.opener_len()).sub_end(flags.closer_len());
        self.leaf("string_start", "", TextRange::new(whole.start(), content.start()), true);
        let mut text_start = content.start();
        for field in elements.into_iter().flat_map(InterpolatedStringElements::interpolations) {
            self.text(TextRange::new(text_start, field.start()));
            self.interpolation(field, "interpolation");
            text_start = field.end();
        }
        self.text(TextRange::new(text_start, content.end()));
        self.leaf("string_end", "", TextRange::new(content.end(), whole.end()), true);
        self.pass_text_before(whole.end());
    }

    fn text(&mut self, range: TextRange) {
        if !range.is_empty() {
            self.leaf("string_content", "", range, true);
        }
    }

    fn pass_text_before(&mut self, offset: ruff_text_size::TextSize) {
        while self.peek().is_some_and(|token| token.start() < offset) {
            self.advance();
        }
    }

    fn interpolation(&mut self, field: &InterpolatedElement, kind: &'static str) {
        self.pass_text_before(field.start());
        self.group(kind, "", |this| {
            this.expression(&field.expression, "expression");
            this.take_while(|token| token.kind() == TokenKind::Equal);
            if field.conversion != ConversionFlag::None
                && let Some((sign, letter)) = this.advance().zip(this.advance())
            {
                let range = sign.range().cover(letter.range());
                this.leaf("type_conversion", "type_conversion", range, true);
            }
            if let Some(format) = &field.format_spec {
                this.group("format_specifier", "format_specifier", |this| {
                    this.take("");
                    for inner in format.elements.interpolations() {
                        this.interpolation(inner, "format_expression");
                    }
                    this.pass_text_before(format.end());
                });
            }
            this.take_before(field.end());
        });
    }
}
