//! Descriptors, as the types that Java source spells (JVMS 4.3).

/// Splits the first type off a descriptor (JVMS 4.3.2).
fn next_type(descriptor: &str) -> Option<(String, &str)> {
    let element = descriptor.trim_start_matches('[');
    let (letter, mut rest) = element.split_at_checked(1)?;
    let name = match letter {
        "B" => "byte",
        "C" => "char",
        "D" => "double",
        "F" => "float",
        "I" => "int",
        "J" => "long",
        "S" => "short",
        "Z" => "boolean",
        "V" => "void",
        "L" => {
            let name;
            (name, rest) = rest.split_once(';')?;
            name
        }
        _ => return None,
    };
    let mut name = name.replace('/', ".");
    name.extend(std::iter::repeat_n("[]", descriptor.len() - element.len()));
    Some((name, rest))
}

pub fn field_type(descriptor: &str) -> Option<String> {
    next_type(descriptor).filter(|(_, rest)| rest.is_empty()).map(|(name, _)| name)
}

/// The types of the parameters and of the result.
pub fn method_type(descriptor: &str) -> Option<(Vec<String>, String)> {
    let (mut parameters, mut rest) = (Vec::new(), descriptor.strip_prefix('(')?);
    while !rest.starts_with(')') {
        let parameter;
        (parameter, rest) = next_type(rest)?;
        parameters.push(parameter);
    }
    Some((parameters, field_type(&rest[1..])?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn descriptors_read_as_in_the_specification() {
        let (parameters, result) =
            method_type("(I[[DLjava/lang/Thread;)Ljava/lang/Object;").unwrap();
        assert_eq!(parameters, ["int", "double[][]", "java.lang.Thread"]);
        assert_eq!(result, "java.lang.Object");
        assert_eq!(method_type("(I"), None);
        assert_eq!(field_type("II"), None);
    }
}
