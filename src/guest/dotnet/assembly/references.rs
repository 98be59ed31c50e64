//! What each type and member of an assembly refers to.

use super::bodies::{Assembly, in_method};
use super::candidates::Candidates;
use super::parts::parts;
use crate::dotnet::cil::Stored;
use crate::dotnet::metadata::signature::GENERIC_INSTANCE;
use crate::dotnet::metadata::{ByRow, Column, Metadata, Row, Table, Token};
use crate::graph::{Graph, Id, Relation, Sort};
use crate::model::{Model, Result};
use std::collections::HashMap;
use std::rc::Rc;

const STATIC: u32 = 0x10;
const VIRTUAL: u32 = 0x40;
const LITERAL: u32 = 0x40;

/// Any other base type from outside the input may call every public virtual method of a type.
const PLAIN_BASES: [&str; 2] = ["System.Object", "System.ValueType"];
/// The methods that those two and the runtime call.
const IMPLIED: [&str; 5] = [".cctor", "Equals", "Finalize", "GetHashCode", "ToString"];

struct Finder {
    graph: Graph,
    library: Id,
    /// The symbol that each row names.
    symbols: ByRow<Id>,
    /// All that an instruction needs if this row is its operand.
    needs: ByRow<Rc<[Id]>>,
    /// The members that other rows name, since there is a row for each instance of a generic type.
    members: HashMap<(Id, String), Id>,
}

pub fn add(assembly: &Assembly, candidates: &Candidates, model: &mut Model) -> Result<()> {
    let (metadata, mut graph) = (&assembly.metadata, Graph::default());
    let library = graph.symbol(Sort::Library, None, &metadata.name()?);
    graph.define(library, false);
    let (symbols, needs) = Default::default();
    let mut finder = Finder { graph, library, symbols, needs, members: HashMap::new() };
    for class in metadata.rows(Table::TypeDef).filter(|&it| candidates.has(it)) {
        finder.class(class)?;
    }
    for list in [Column::Fields, Column::Methods] {
        for (class, member) in
            metadata.members(Table::TypeDef, list).filter(|it| candidates.has(it.0))
        {
            finder.member(class, member)?;
        }
    }
    for (methods, body) in assembly.bodies() {
        // The facts have told of a body that cannot be read.
        let Some(body) = body.ok().filter(|body| !body.is_stripped()) else { continue };
        let mut wanted = methods.rows().filter(|&it| candidates.has(it));
        let read = wanted.try_for_each(|method| finder.body(method, &body));
        if let Some(error) = read.err().filter(|_| body.count().is_ok()) {
            model.problem(in_method(methods.first(), error));
        }
    }
    for (owner, part) in parts(metadata) {
        let owner = metadata.row(owner)?;
        if candidates.has(owner) {
            finder.part(owner, part)?;
        }
    }
    finder.outside(metadata, assembly.image.entry_point)?;
    model.graph = finder.graph;
    Ok(())
}

fn is_public(class: Row) -> bool {
    // These are public, and nested as public, protected, or protected internal.
    class.outwards().all(|it| matches!(it.get(Column::Flags) & 7, 1 | 2 | 4 | 7))
}

impl Finder {
    fn class(&mut self, class: Row) -> Result<()> {
        let Some(own) = self.symbol(class)? else { return Ok(()) };
        self.graph.define(own, is_public(class));
        if let Some(outer) = class.owner() {
            self.link(own, Relation::Keeps, outer)?;
        }
        if let Some(base) = class.follow_optional(Column::Extends)? {
            if !PLAIN_BASES.contains(&&*base.full_name()?) {
                self.link(own, Relation::Extends, base)?;
            }
            self.use_row(own, base)?;
        }
        // The first type holds the initializer of the module.
        if class.number == 1 {
            self.graph.link(self.library, Relation::Keeps, own);
        }
        Ok(())
    }

    fn member(&mut self, class: Row, member: Row) -> Result<()> {
        let is_attribute = |row: Row| {
            row.table != Table::TypeSpec && row.name().is_ok_and(|it| it.ends_with("Attribute"))
        };
        // The arguments of an attribute name the properties that they set.
        let is_argument = member.name()?.starts_with("set_")
            && (is_attribute(class)
                || class.follow_optional(Column::Extends)?.is_some_and(is_attribute));
        let Some((class, own)) = self.symbol(class)?.zip(self.symbol(member)?) else {
            return Ok(());
        };
        let (flags, name) = (member.get(Column::Flags), member.name()?);
        // These are protected, protected internal, and public.
        self.graph.define(own, matches!(flags & 7, 4..=6));
        let is_field = member.table == Table::Field;
        if !is_field && flags & VIRTUAL != 0 {
            // A base type may have type parameters where this has their arguments.
            let parameters = member.method_header()?.0.parameters;
            self.graph.set_slot(own, [name.as_bytes(), &parameters.to_le_bytes()]);
        }
        // The compiler copies the value of a constant, so nothing refers to one.
        if is_field && flags & LITERAL != 0 || !is_field && IMPLIED.contains(&&*name) || is_argument
        {
            self.graph.link(class, Relation::Keeps, own);
        }
        self.use_row(own, member)
    }

    fn body(&mut self, method: Row, body: &Stored) -> Result<()> {
        let Some(own) = self.symbol(method)? else { return Ok(()) };
        body.operands(method.metadata, |row| self.use_row(own, row))
    }

    /// Follows a row that describes a type or a member.
    fn part(&mut self, owner: Row, part: Row) -> Result<()> {
        let Some(own) = self.symbol(owner)? else { return Ok(()) };
        match part.table {
            Table::InterfaceImpl => {
                self.link(own, Relation::Extends, part.follow(Column::Type)?)?;
                self.use_row(own, part.follow(Column::Type)?)
            }
            Table::GenericParamConstraint => self.use_row(own, part.follow(Column::Type)?),
            Table::CustomAttribute => {
                let constructor = part.follow(Column::Constructor)?;
                let is_static =
                    owner.table == Table::MethodDef && owner.get(Column::Flags) & STATIC != 0;
                if is_static
                    && constructor.full_name()?.ends_with(".UnmanagedCallersOnlyAttribute::.ctor")
                {
                    self.graph.enter(own, "UnmanagedCallersOnly", false);
                }
                self.use_row(own, constructor)
            }
            Table::MethodImpl => {
                let Some(body) = self.symbol(part.follow(Column::Body)?)? else { return Ok(()) };
                self.link(body, Relation::Overrides, part.follow(Column::Declaration)?)
            }
            Table::ImplMap => {
                let library = self.symbol(part.follow(Column::Target)?)?;
                let function = self.graph.symbol(Sort::Function, library, &part.name()?);
                self.graph.link(own, Relation::Uses, function);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Adds the attributes of the assembly itself, and its entry point.
    fn outside(&mut self, metadata: &Metadata, entry_point: Option<u32>) -> Result<()> {
        for attribute in metadata.rows(Table::CustomAttribute) {
            let table = attribute.reference(Column::Parent).and_then(Token::table);
            if matches!(table, Some(Table::Assembly | Table::Module)) {
                self.use_row(self.library, attribute.follow(Column::Constructor)?)?;
            }
        }
        let main = entry_point.and_then(|token| metadata.get(Token(token)));
        if let Some(main) = main.map(|row| self.symbol(row)).transpose()?.flatten() {
            self.graph.enter(main, "entry point of an assembly", true);
        }
        Ok(())
    }

    fn link(&mut self, from: Id, relation: Relation, to: Row) -> Result<()> {
        self.symbol(to)?.inspect(|&to| self.graph.link(from, relation, to));
        Ok(())
    }

    /// Links to what a row names, and to each type in its signature.
    fn use_row(&mut self, user: Id, row: Row) -> Result<()> {
        let needs = match self.needs.at(row).clone() {
            Some(known) => known,
            None => {
                let mut needs = Vec::from_iter(self.symbol(row)?);
                for named in row.named_types()? {
                    needs.extend(self.symbol(named)?);
                }
                self.needs.at(row).insert(needs.into()).clone()
            }
        };
        needs.iter().for_each(|&to| self.graph.link(user, Relation::Uses, to));
        Ok(())
    }

    /// An instance of a generic type or method counts as its definition. An array and its methods have no symbol.
    fn symbol(&mut self, row: Row) -> Result<Option<Id>> {
        if let Some(known) = *self.symbols.at(row) {
            return Ok(Some(known));
        }
        let symbol = match row.table {
            Table::AssemblyRef | Table::ModuleRef => {
                Some(self.graph.symbol(Sort::Library, None, &row.name()?))
            }
            Table::TypeDef | Table::TypeRef => {
                let library = self.library_of(row)?;
                Some(self.graph.symbol(Sort::Type, library, &row.full_name()?))
            }
            Table::TypeSpec if row.blob(Column::Signature)?.u8()? == GENERIC_INSTANCE => row
                .named_types()?
                .first()
                .map(|&generic| self.symbol(generic))
                .transpose()?
                .flatten(),
            Table::MethodSpec => self.symbol(row.follow(Column::Parent)?)?,
            Table::Field | Table::MethodDef | Table::MemberRef => self.member_symbol(row)?,
            _ => None,
        };
        *self.symbols.at(row) = symbol;
        Ok(symbol)
    }

    fn library_of(&mut self, class: Row) -> Result<Option<Id>> {
        let outermost = class.outwards().last().filter(|row| row.table == Table::TypeRef);
        match outermost.map(|row| row.follow_optional(Column::Parent)).transpose()?.flatten() {
            Some(scope) if scope.table == Table::AssemblyRef => self.symbol(scope),
            _ => Ok(Some(self.library)),
        }
    }

    fn member_symbol(&mut self, member: Row) -> Result<Option<Id>> {
        let parent = match member.table {
            Table::MemberRef => Some(member.follow(Column::Parent)?),
            _ => member.owner(),
        };
        let class = match parent {
            // The parent of a call with variable arguments is the method that it calls.
            Some(method) if method.table == Table::MethodDef => return self.symbol(method),
            Some(class) if class.table != Table::ModuleRef => self.symbol(class)?,
            _ => None,
        };
        let Some(class) = class else { return Ok(None) };
        let (sort, name) = match member.is_field() {
            true => (Sort::Field, member.name()?.into()),
            false => (Sort::Method, member.overload().map(|[name, types, _]| name + &types)?),
        };
        if member.table != Table::MemberRef {
            return Ok(Some(self.graph.symbol(sort, Some(class), &name)));
        }
        let new = |(_, name): &(Id, String)| self.graph.symbol(sort, Some(class), name);
        Ok(Some(*self.members.entry((class, name)).or_insert_with_key(new)))
    }
}
