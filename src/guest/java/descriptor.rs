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

/// The name of a field, such as `size`, or of a method with its parameters, such as `put(java.lang.Object, int)`.
pub fn member_name(name: String, descriptor: &str) -> String {
    match method_type(descriptor) {
        Some((parameters, _)) => [&name, "(", &parameters.join(", "), ")"].concat(),
        None => name,
    }
}

/// The internal name of each class in the descriptor of a field or a method.
pub fn classes_in_descriptor(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(|&byte| byte == b'L')? + 1..];
        let name;
        (name, rest) = rest.split_at(rest.iter().position(|&byte| byte == b';')?);
        Some(name)
    })
}

/// The same for a generic signature (JVMS 4.7.9.1), as far as it is well formed.
pub fn classes_in_signature(mut rest: &[u8], mut each: impl FnMut(&[u8])) {
    /// A longer name is no class's, and each nested one repeats those around it.
    const MAX_NAME: usize = 4096;
    // The classes whose type arguments are being read, and whether type parameters are being declared.
    let (mut open, mut is_declaring) = (Vec::<Vec<u8>>::new(), rest.starts_with(b"<"));
    let mut is_bound = false;
    while let Some((&first, after)) = rest.split_first() {
        let length = || after.iter().position(|it| b";<.:>".contains(it)).unwrap_or(after.len());
        let starts_word = b"LT.".contains(&first) || is_declaring && !is_bound;
        let (word, end) = after.split_at(if starts_word { length() } else { 0 });
        rest = after;
        match first {
            b'>' if open.is_empty() => is_declaring = false,
            b':' => is_bound = true,
            b'<' | b'[' | b'>' => {}
            b';' => {
                open.pop().inspect(|name| each(name));
                is_bound &= !open.is_empty();
            }
            // This is the name of a type parameter, which may start with any letter.
            _ if is_declaring && !is_bound => rest = end,
            b'L' => {
                open.push(word.into());
                rest = end;
            }
            b'.' => {
                if let Some(outer) = open.last_mut().filter(|it| it.len() < MAX_NAME) {
                    each(outer);
                    outer.extend([b"$", word].concat());
                }
                rest = end;
            }
            b'T' => {
                rest = end.get(1..).unwrap_or_default();
                is_bound &= !open.is_empty();
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_has_its_classes_and_no_type_parameters() {
        let mut found = Vec::new();
        let signature = b"<LT:La/A;T::La/B<-TLT;>;U:TT;>([TT;ILa/C<*>.D<+La/E;>;)V^La/F;";
        classes_in_signature(signature, |name| found.push(String::from_utf8(name.into()).unwrap()));
        assert_eq!(found, ["a/A", "a/B", "a/C", "a/E", "a/C$D", "a/F"]);
    }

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
