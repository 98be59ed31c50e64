//! What `inspect` shows of an assembly.

use super::bodies::{Assembly, in_method, uncharged};
use crate::dotnet::image::pe::Processor;
use crate::dotnet::image::ready_to_run::ReadyToRun;
use crate::dotnet::metadata::{Column, Metadata, Row, Table, guid_text};
use crate::model::{Model, Result};
use crate::pe::Pe;
use crate::reader::Reader;

const REFERENCE_ASSEMBLY: &[u8] = b"ReferenceAssemblyAttribute";

pub fn add(assembly: &Assembly, model: &mut Model) -> Result<()> {
    let Assembly { metadata, image, input, .. } = assembly;
    let (mut bodies, mut il_bytes, mut instructions, mut clauses) = (0, 0, 0, 0);
    let (mut stripped, is_all_stripped) = (0, assembly.is_all_stripped());
    for (methods, body) in assembly.bodies() {
        bodies += methods.count();
        if is_all_stripped || body.as_ref().is_ok_and(|body| body.is_stripped()) {
            stripped += methods.count();
            continue;
        }
        match body.and_then(|body| Ok((body.count()?, body))) {
            Ok((count, body)) => {
                il_bytes += methods.count() * u64::from(body.code_size());
                instructions += methods.count() * count;
                clauses += methods.count() * body.regions.len() as u64;
            }
            Err(error) => model.problem(in_method(methods.first(), error)),
        }
    }
    let (mut framework, mut is_reference) = (None, false);
    for (name, mut arguments) in assembly_attributes(metadata) {
        is_reference |= name == REFERENCE_ASSEMBLY;
        if name == b"TargetFrameworkAttribute" {
            framework = arguments.skip(2).and_then(|()| arguments.blob()).ok();
        }
    }
    let precompiled = ReadyToRun::read(*input, image);
    let is_precompiled = precompiled.as_ref().is_some_and(|header| header.is_enabled);
    if let Some(unknown) = precompiled.and_then(|header| header.unknown) {
        uncharged(unknown, model);
    }
    for (key, count) in [
        ("assemblies", 1),
        ("types", metadata.count(Table::TypeDef).into()),
        ("fields", metadata.count(Table::Field).into()),
        ("methods", metadata.count(Table::MethodDef).into()),
        ("methods_with_body", bodies),
        ("il_bytes", il_bytes),
        ("instructions", instructions),
        ("exception_clauses", clauses),
        ("ready_to_run", is_precompiled.into()),
        ("reference_assemblies", is_reference.into()),
    ] {
        model.fact(key, count);
    }
    if stripped > 0 {
        model.fact("stripped_methods", stripped);
    }
    model.fact("name", &*metadata.name()?);
    if let Some(row) = metadata.assembly() {
        model.fact("version", version(row));
    }
    if let Some(framework) = framework {
        model.fact("framework", &*String::from_utf8_lossy(framework.rest()));
    }
    if let Some(pe) = &image.pe {
        model.fact("machine", machine(pe, image.is_any_cpu()));
    }
    match metadata.mvid() {
        Ok(mvid) => model.fact("mvid", guid_text(mvid)),
        // The runtime loads an assembly whose `#GUID` heap is missing.
        Err(error) => model.problem(error.warning()),
    }
    Ok(())
}

pub fn version(row: Row) -> String {
    row.version().map(|part| part.to_string()).join(".")
}

/// Whether this is a reference assembly, which exists only to compile against and which no runtime
/// loads.
pub fn is_reference(metadata: &Metadata) -> bool {
    assembly_attributes(metadata).any(|(name, _)| name == REFERENCE_ASSEMBLY)
}

/// The simple name and the arguments of each attribute of the assembly.
fn assembly_attributes(metadata: &Metadata) -> impl Iterator<Item = (&[u8], Reader<'_>)> {
    let is_wanted =
        |row: &Row| row.reference(Column::Parent).is_some_and(|parent| parent.is(Table::Assembly));
    metadata.rows(Table::CustomAttribute).filter(is_wanted).filter_map(|attribute| {
        let constructor = attribute.follow(Column::Constructor).ok()?;
        let class = match constructor.table {
            Table::MemberRef => constructor
                .follow(Column::Parent)
                .ok()
                .filter(|class| class.table == Table::TypeRef),
            _ => constructor.owner(),
        };
        Some((class?.string(Column::Name).ok()?.rest(), attribute.blob(Column::Value).ok()?))
    })
}

fn machine(pe: &Pe, is_any_cpu: bool) -> String {
    let Some((system, processor)) = pe.target() else {
        return format!("{:#06x}", pe.coff.machine.get(object::LittleEndian).0);
    };
    let processor = match processor {
        Processor::X86 if system.is_none() && is_any_cpu => "any",
        Processor::X86 => "x86",
        Processor::X64 => "x64",
        Processor::Arm => "arm",
        Processor::Arm64 => "arm64",
    };
    system.map_or(processor.into(), |system| format!("{system}-{processor}"))
}
