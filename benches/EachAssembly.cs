using System;
using System.Reflection;

// Runs the .NET oracle on many assemblies in one process, so that it pays for the runtime's start only once.
static class EachAssembly
{
    static int Main(string[] args)
    {
        MethodInfo oracle = Assembly.LoadFrom(args[0]).EntryPoint;
        int status = 0;
        foreach (string path in args.AsSpan(1))
        {
            status |= (int)oracle.Invoke(null, [new[] { "assembly", path }]);
        }
        return status;
    }
}
