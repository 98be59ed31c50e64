// Makes the files that the compiler does not: Make.dll FOLDER, where FOLDER has Shop.dll.
using System;
using System.IO;
using System.Linq;
using System.Reflection.Emit;
using System.Reflection.PortableExecutable;
using System.Runtime.InteropServices;
using Microsoft.NET.HostModel.Bundle;

Directory.SetCurrentDirectory(args[0]);
File.WriteAllLines("opcodes.txt", typeof(OpCodes).GetFields()
    .Select(field => (OpCode)field.GetValue(null))
    .Where(op => op.OpCodeType != OpCodeType.Nternal)
    .Select(op => $"{(ushort)op.Value:x} {op.Name} {op.OperandType} {op.StackBehaviourPop} {op.StackBehaviourPush} {op.FlowControl}"));
File.WriteAllBytes("Shop.wasm", Wrap(Webcil(File.ReadAllBytes("Shop.dll"))));
Bundle();

// The SDK's own bundler, on a host that is nothing but the mark that the bundler looks for.
static void Bundle()
{
    var work = Directory.CreateTempSubdirectory().FullName;
    var mark = Convert.FromHexString("8b1202b96a612038727b930214d7a03213f5b9e6efae3318ee3b2dce24b36aae");
    File.WriteAllBytes($"{work}/host", [0x7f, .. "ELF"u8, .. new byte[68], .. mark]);
    var bundler = new Bundler("Shop", $"{work}/out", BundleOptions.BundleAllContent | BundleOptions.EnableCompression,
        OSPlatform.Linux, Architecture.X64, new Version(10, 0));
    FileSpec[] files = [new($"{work}/host", "Shop"), new("Shop.dll", "Shop.dll"), new("Shop.runtimeconfig.json", "Shop.runtimeconfig.json")];
    File.WriteAllBytes("Shop.bundle", File.ReadAllBytes(bundler.GenerateBundle(files)));
    Directory.Delete(work, true);
}

static byte[] Webcil(byte[] assembly)
{
    var pe = new PEHeaders(new MemoryStream(assembly));
    var payload = new MemoryStream();
    var writer = new BinaryWriter(payload);
    void Write(params int[] numbers) => Array.ForEach(numbers, writer.Write);
    var cli = pe.PEHeader.CorHeaderTableDirectory;
    writer.Write("WbIL"u8);
    Write(0, pe.SectionHeaders.Length, cli.RelativeVirtualAddress, cli.Size, 0, 0);
    int first = pe.SectionHeaders[0].PointerToRawData, shift = 28 + 16 * pe.SectionHeaders.Length - first;
    foreach (var s in pe.SectionHeaders) Write(s.VirtualSize, s.VirtualAddress, s.SizeOfRawData, s.PointerToRawData + shift);
    writer.Write(assembly[first..]);
    return payload.ToArray();
}

// A module with only the two passive data segments of a wrapper: the size of the payload, and the payload.
static byte[] Wrap(byte[] payload)
{
    static byte[] Sized(byte[] content)
    {
        var stream = new MemoryStream();
        new BinaryWriter(stream).Write7BitEncodedInt(content.Length);
        return [.. stream.ToArray(), .. content];
    }
    byte[] segments = [2, 1, .. Sized(BitConverter.GetBytes(payload.Length)), 1, .. Sized(payload)];
    return [0, .. "asm"u8, 1, 0, 0, 0, 12, 1, 2, 11, .. Sized(segments)];
}
