//! Finds the line of a mapping that each field and method of a class has.

use super::file::Mapping;
use super::line::{Line, Member, Signature, residual_descriptor};
use super::short::is_short;
use std::collections::{HashMap, HashSet};

/// A field or a method as its decoder names it, such as `a(b.c, int)` with `(Lb/c;I)V`.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    pub spelled: &'a str,
    pub descriptor: &'a str,
}

pub struct Restored<'a> {
    /// The class that it was moved from.
    pub origin: Option<&'a str>,
    pub spelled: String,
    pub descriptor: String,
}

/// How well a mapping fits the members of some classes.
#[derive(Default)]
pub struct Fit {
    /// Whether they have its id, which settles that it is of their build.
    pub is_same_build: bool,
    pub restored: u64,
    /// The members that the mapping lists, and that their classes do not have.
    pub missing: u64,
    /// The classes and members that it should list, and does not.
    pub unlisted: u64,
}

/// The obfuscated name of a member, and whether it is a method.
type Name<'a> = (&'a str, bool);

/// One member that a mapping lists, which may take many lines.
struct Listed<'a> {
    name: Name<'a>,
    signature: Signature<'a>,
    residual: Option<String>,
}

impl<'a> Stored<'a> {
    /// The name of a node or a symbol has the descriptor after a slash.
    pub fn of_node(name: &'a str) -> Self {
        let (spelled, descriptor) = name.split_once('/').unwrap_or((name, ""));
        Stored { spelled, descriptor }
    }

    /// The name, and for a method its parameters.
    fn split(&self) -> (&'a str, Option<&'a str>) {
        let call = self.spelled.strip_suffix(')').filter(|_| self.descriptor.starts_with('('));
        match call.and_then(|call| call.rsplit_once('(')) {
            Some((name, parameters)) => (name, Some(parameters)),
            None => (self.spelled, None),
        }
    }

    fn name(&self) -> Name<'a> {
        let (name, parameters) = self.split();
        (name, parameters.is_some())
    }
}

impl Mapping {
    /// The original names of the members of a class. `members` must be all of its fields, all of
    /// its methods, or both.
    pub(super) fn members(
        &self,
        class: &str,
        members: &[Stored],
        fit: &mut Fit,
    ) -> Vec<Restored<'_>> {
        let listed = self.listed(class);
        let mut found = self.by_descriptor(&listed, members);
        let taken: HashSet<usize> = found.iter().flatten().copied().collect();
        let mut left = Vec::from_iter((0..listed.len()).filter(|index| !taken.contains(index)));
        if self.is_of_r8 {
            by_name(&listed, &left, members, &mut found);
            // A method that R8 made of several has the lines of each, so only a name can be missed.
            let names: HashSet<Name> = members.iter().map(Stored::name).collect();
            left.retain(|&index| !names.contains(&listed[index].name));
        }
        let has_kind = [false, true].map(|kind| members.iter().any(|one| one.name().1 == kind));
        fit.missing +=
            left.iter().filter(|&&index| has_kind[usize::from(listed[index].name.1)]).count()
                as u64;
        fit.restored += found.iter().flatten().count() as u64;
        let unfound = members.iter().zip(&found).filter(|(_, index)| index.is_none());
        let lacked =
            unfound.filter(|(member, _)| self.should_list(class, member.name(), &listed, fit));
        fit.unlisted += lacked.count() as u64;
        let restore = |(member, index): (&Stored, Option<usize>)| match index {
            Some(index) => {
                let signature = listed[index].signature;
                let origin = signature.class.filter(|origin| self.is_other(origin, class));
                Restored {
                    origin,
                    spelled: signature.spelled(),
                    descriptor: signature.descriptor(),
                }
            }
            None => self.unlisted(member),
        };
        members.iter().zip(found).map(restore).collect()
    }

    /// Whether a member that has no line is a sign of a mapping that is cut off, or of another build.
    fn should_list(&self, class: &str, name: Name, listed: &[Listed], fit: &Fit) -> bool {
        match self.original(class) {
            _ if fit.is_same_build && self.is_whole.is_some() => false,
            None => name == ("a", true) && self.has_neighbour(class),
            Some(_) if self.lists_all => true,
            // R8 leaves out what kept its name, and a line may be there that fits several members.
            Some(_) => {
                let is_at_cut = class == self.last && self.is_whole.is_none();
                let is_given = name.1 && name.0.len() == 1 && !fit.is_same_build;
                (is_at_cut || is_given)
                    && is_short(name.0)
                    && !listed.iter().any(|it| it.name == name)
            }
        }
    }

    /// Whether a class that a line names is one of the source's, and not the one that has the line.
    /// R8 writes that one's simple name before the members that it adds.
    fn is_other(&self, origin: &str, class: &str) -> bool {
        let own = self.original(class).unwrap_or(class);
        origin != own && own.rsplit('.').next() != Some(origin) && !origin.contains("$$Internal")
    }

    /// A member that keeps its name may have no line, and still the classes in its types have other names.
    fn unlisted(&self, member: &Stored) -> Restored<'_> {
        let spelled = match member.split() {
            (name, Some(parameters)) => {
                let types = Vec::from_iter(parameters.split(", ").map(|name| self.type_name(name)));
                format!("{name}({})", types.join(", "))
            }
            (name, None) => name.into(),
        };
        Restored { origin: None, spelled, descriptor: self.descriptor(member.descriptor) }
    }

    /// The members of a class, without the methods that were inlined into them.
    fn listed(&self, class: &str) -> Vec<Listed<'_>> {
        let mut outermost = Vec::<(Member, Option<String>)>::new();
        for line in self.lines_of(class) {
            match (line, outermost.last_mut()) {
                (Line::Comment(comment), Some((_, residual))) => {
                    *residual = residual_descriptor(comment).or(residual.take());
                }
                (Line::Member(member), Some(last)) if self.is_inlined(&last.0, &member) => {
                    *last = (member, last.1.take());
                }
                (Line::Member(member), _) => outermost.push((member, None)),
                _ => {}
            }
        }
        // Only the first line of a method has its residual descriptor.
        let mut seen = HashSet::new();
        outermost.retain(|(member, residual)| {
            seen.insert((member.obfuscated, member.signature)) || residual.is_some()
        });
        let listed =
            outermost.into_iter().map(|(Member { signature, obfuscated, .. }, residual)| Listed {
                name: (obfuscated, signature.parameters.is_some()),
                signature,
                residual,
            });
        listed.collect()
    }

    /// Inlined code has a line for each method on the stack, the innermost first, all with one range.
    /// ProGuard gives one range to two methods as well, if they share a line of the source.
    fn is_inlined(&self, inner: &Member, outer: &Member) -> bool {
        !inner.range.is_empty()
            && (inner.range, inner.obfuscated) == (outer.range, outer.obfuscated)
            && (self.is_of_r8 || inner.has_original_lines)
    }

    /// For each member, the first that is listed with its name and its types.
    fn by_descriptor(&self, listed: &[Listed], members: &[Stored]) -> Vec<Option<usize>> {
        let (mut residual, mut original) = (HashMap::new(), HashMap::new());
        for (index, one) in listed.iter().enumerate() {
            match &one.residual {
                Some(descriptor) => residual.entry((one.name.0, &**descriptor)).or_insert(index),
                None => original.entry((one.name.0, one.signature.descriptor())).or_insert(index),
            };
        }
        let find = |member: &Stored| {
            let (name, _) = member.name();
            let found = residual.get(&(name, member.descriptor)).copied();
            found.or_else(|| original.get(&(name, self.descriptor(member.descriptor))).copied())
        };
        members.iter().map(find).collect()
    }
}

/// Older versions of R8 change the types of a member and do not say so. Such a member is known
/// if it is the only one left with its name, and so is a line.
fn by_name(listed: &[Listed], left: &[usize], members: &[Stored], found: &mut [Option<usize>]) {
    let mut groups = HashMap::<Name, (Vec<usize>, Vec<usize>)>::new();
    for &index in left.iter().filter(|&&index| listed[index].residual.is_none()) {
        groups.entry(listed[index].name).or_default().0.push(index);
    }
    for (position, member) in members.iter().enumerate().filter(|(at, _)| found[*at].is_none()) {
        groups.entry(member.name()).or_default().1.push(position);
    }
    for (lines, positions) in groups.into_values() {
        if let ([index], [position]) = (&lines[..], &positions[..]) {
            found[*position] = Some(*index);
        }
    }
}
