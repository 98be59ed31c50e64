//! The references of classes, in the terms that class files and dex files share.

use super::descriptor::{classes_in_descriptor, classes_in_signature, member_name};
use super::mutf8;
use super::owners::Style;
use crate::format::Options;
use crate::graph::{Graph, Id, Relation, Sort};
use std::collections::HashMap;

const PUBLIC: u32 = 0x1;
const PRIVATE: u32 = 0x2;
const PROTECTED: u32 = 0x4;
const STATIC: u32 = 0x8;

const SERIALIZABLE: &[u8] = b"java/io/Serializable";

/// Any other supertype from outside the input may call every public method of a class.
const PLAIN_SUPERTYPES: [&[u8]; 3] = [b"java/lang/Object", SERIALIZABLE, b"java/lang/Cloneable"];

/// The static methods that the platform calls for the constants of an enum, and for a service.
const FACTORIES: [&[u8]; 2] = [b"values", b"provider"];

/// The members that the plain supertypes and the loader of classes use.
const IMPLIED: [&[u8]; 13] = [
    b"$deserializeLambda$",
    b"<clinit>",
    b"clone",
    b"equals",
    b"finalize",
    b"hashCode",
    b"toString",
    b"readObject",
    b"readObjectNoData",
    b"readResolve",
    b"writeObject",
    b"writeReplace",
    b"serialVersionUID",
];

/// The words of names that no file has.
pub const KEYWORDS: &str = "boolean byte char double float int long short void";

pub struct References {
    pub graph: Graph,
    style: Style,
    classes: HashMap<Vec<u8>, Id>,
}

impl References {
    pub fn new(options: &Options) -> Self {
        References { graph: Graph::default(), style: Style::of(options), classes: HashMap::new() }
    }

    /// The class of this internal name, such as `java/util/Map$Entry`.
    pub fn class(&mut self, name: &[u8]) -> Id {
        if let Some(&known) = self.classes.get(name) {
            return known;
        }
        let id = self.graph.symbol(Sort::Type, None, &mutf8::borrowed(name).replace('/', "."));
        self.classes.insert(name.into(), id);
        id
    }

    pub fn member(&mut self, class: Id, name: &[u8], descriptor: &[u8]) -> Id {
        let descriptor = mutf8::borrowed(descriptor);
        let sort = if descriptor.starts_with('(') { Sort::Method } else { Sort::Field };
        let name = member_name(mutf8::text(name), &descriptor);
        self.graph.symbol(sort, Some(class), &self.style.member(name, || descriptor))
    }

    pub fn define_class(&mut self, class: Id, access: u32) {
        self.graph.define(class, access & PUBLIC != 0);
    }

    /// The superclass comes first.
    pub fn extend(&mut self, class: Id, supertypes: &[&[u8]]) {
        for &name in supertypes {
            let relation =
                if PLAIN_SUPERTYPES.contains(&name) { Relation::Uses } else { Relation::Extends };
            let supertype = self.class(name);
            self.graph.link(class, relation, supertype);
        }
        // An object that is read back is made by the constructor of its first class that is not serializable.
        if let [superclass, interfaces @ ..] = supertypes
            && interfaces.contains(&SERIALIZABLE)
        {
            let superclass = self.class(superclass);
            let constructor = self.member(superclass, b"<init>", b"()V");
            self.graph.link(class, Relation::Keeps, constructor);
        }
    }

    pub fn define_member(
        &mut self,
        class: Id,
        id: Id,
        access: u32,
        [name, descriptor]: [&[u8]; 2],
    ) {
        self.graph.define(id, access & (PUBLIC | PROTECTED) != 0);
        let is_method = descriptor.starts_with(b"(");
        if is_method && access & (PRIVATE | STATIC) == 0 && !name.starts_with(b"<") {
            // An override may narrow the result, and then shares its name with a bridge that does not.
            let parameters = descriptor.split(|&byte| byte == b')').next().unwrap_or(descriptor);
            self.graph.set_slot(id, [name, parameters]);
        }
        let is_factory = access & STATIC != 0 && descriptor.starts_with(b"()");
        if IMPLIED.contains(&name) || is_factory && FACTORIES.contains(&name) {
            self.graph.link(class, Relation::Keeps, id);
        } else if name == b"readExternal" {
            let constructor = self.member(class, b"<init>", b"()V");
            self.graph.link(class, Relation::Keeps, constructor);
        }
    }

    /// Links to each class in the descriptor of a field or a method.
    pub fn use_descriptor(&mut self, user: Id, relation: Relation, descriptor: &[u8]) {
        for name in classes_in_descriptor(descriptor) {
            let class = self.class(name);
            self.graph.link(user, relation, class);
        }
    }

    /// Only reflection reads a generic signature, so it needs none of its classes.
    pub fn mention_signature(&mut self, user: Id, signature: &[u8]) {
        classes_in_signature(signature, |name| {
            let class = self.class(name);
            self.graph.link(user, Relation::Mentions, class);
        });
    }

    /// Makes an entry point of a class that is named as in source code, and of these members of it.
    pub fn enter(&mut self, class: &str, members: &[[&str; 2]], reason: &str, is_program: bool) {
        let class = self.class(class.replace('.', "/").as_bytes());
        for [name, descriptor] in members {
            let member = self.member(class, name.as_bytes(), descriptor.as_bytes());
            self.graph.enter(member, reason, is_program);
        }
        self.graph.enter(class, reason, is_program);
    }

    pub fn enter_main(&mut self, class: &str, reason: &str) {
        self.enter(class, &[["main", "([Ljava/lang/String;)V"], ["main", "()V"]], reason, true);
    }

    /// The platform makes an object of this class, and then calls what that overrides.
    pub fn enter_instance(&mut self, class: &str, reason: &str, is_program: bool) {
        self.enter(class, &[["<init>", "()V"]], reason, is_program);
    }
}
