//! Breaks the long lines of a port, at their loosest operators or else between the operands of a call.

use crate::wgsl::LINE_LENGTH;

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 4] = [&[" || "], &[" && "], &[" + ", " - "], &[" * ", " / "]];

/// Deeper than this, breaking a line leaves no room on it.
const MOST_LEVELS: usize = 6;

/// Operands up to this long share lines.
const SHORT_OPERAND: usize = 16;

pub(super) fn lines(text: &str) -> String {
    let mut wrapped = String::with_capacity(text.len());
    for line in text.lines() {
        let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
        let indent = code.len() - code.trim_start().len();
        if code.trim_end().len() <= LINE_LENGTH {
            wrapped.push_str(line);
        } else {
            wrapped.extend([
                &*broken(code.trim(), indent, MOST_LEVELS).join("\n"),
                if comment.is_empty() { "" } else { " " },
                comment,
            ]);
        }
        wrapped.push('\n');
    }
    wrapped
}

fn broken(code: &str, indent: usize, levels: usize) -> Vec<String> {
    let whole = || vec![format!("{:indent$}{code}", "")];
    if indent + code.len() <= LINE_LENGTH || levels == 0 {
        return whole();
    }
    for operators in OPERATORS {
        let is_operator = |at: &usize| {
            operators
                .iter()
                .any(|operator| code[*at..].starts_with(operator))
        };
        let breaks: Vec<_> = outermost(code).filter(is_operator).collect();
        if !breaks.is_empty() {
            return filled(&pieces(code, &breaks), [indent, indent + 4], levels - 1);
        }
    }
    let parentheses: Vec<_> = outermost(code)
        .filter(|&at| matches!(code.as_bytes()[at], b'(' | b')'))
        .collect();
    let Some(&[open, close]) = parentheses
        .as_chunks()
        .0
        .iter()
        .max_by_key(|[open, close]| close - open)
    else {
        return whole();
    };
    let inner = &code[open + 1..close];
    let commas: Vec<_> = outermost(inner)
        .filter(|&at| inner[at..].starts_with(", "))
        .map(|at| at + 1)
        .collect();
    let inner = if commas.is_empty() {
        inner.into()
    } else {
        format!("{inner},")
    };
    let operands = pieces(&inner, &commas);
    let mut lines = vec![format!("{:indent$}{}", "", &code[..=open])];
    if operands
        .iter()
        .all(|operand| operand.len() <= SHORT_OPERAND)
    {
        lines.extend(filled(&operands, [indent + 4; 2], 0));
    } else {
        lines.extend(
            operands
                .iter()
                .flat_map(|operand| broken(operand, indent + 4, levels - 1)),
        );
    }
    lines.push(format!("{:indent$}{}", "", &code[close..]));
    lines
}

/// The offsets that no bracket encloses. The angle brackets of a type have no space before them.
fn outermost(code: &str) -> impl Iterator<Item = usize> {
    let (bytes, mut depth) = (code.as_bytes(), 0_i32);
    (0..bytes.len()).filter(move |&at| {
        let is_type =
            at > 0 && !matches!(bytes[at - 1], b' ' | b'<' | b'-') && !bytes[..at].ends_with(b" >");
        let before = depth;
        depth += match bytes[at] {
            b'(' | b'[' => 1,
            b')' | b']' => -1,
            b'<' if is_type => 1,
            b'>' if is_type => -1,
            _ => 0,
        };
        before.min(depth) == 0
    })
}

/// Cuts at the spaces at some offsets.
fn pieces<'a>(code: &'a str, spaces: &[usize]) -> Vec<&'a str> {
    let starts = [0].into_iter().chain(spaces.iter().map(|space| space + 1));
    starts
        .zip(spaces.iter().copied().chain([code.len()]))
        .map(|(start, end)| &code[start..end])
        .collect()
}

/// Puts as many pieces on each line as fit. `indents` are those of the first line and of the others.
fn filled(pieces: &[&str], indents: [usize; 2], levels: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for piece in pieces {
        match lines
            .last_mut()
            .filter(|line| line.len() + piece.len() < LINE_LENGTH)
        {
            Some(line) => line.extend([" ", piece]),
            None => lines.extend(broken(
                piece,
                indents[usize::from(!lines.is_empty())],
                levels,
            )),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    #[test]
    fn long_lines_break_at_operators_and_between_operands() {
        let [a, b] = ["a", "b"].map(|letter| letter.repeat(50));
        assert_eq!(
            super::lines(&format!("    x = {a} * 2.0 + {b}; // why")),
            format!("    x = {a} * 2.0\n        + {b}; // why\n")
        );
        assert_eq!(
            super::lines(&format!("return array<f32, 2>({a} + 1.0, f({b}, 2));")),
            format!("return array<f32, 2>(\n    {a} + 1.0,\n    f({b}, 2),\n);\n")
        );
    }
}
