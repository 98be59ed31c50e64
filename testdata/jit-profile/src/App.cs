// App.dll PROFILE PARTS [WAIT_MS]: replays PROFILE if it exists, runs the parts, and records over it at exit.
// The parts are `weigh`, `pack` or `weigh,pack`. The wait lets the replay get ahead of the program.
using System;
using System.Collections.Generic;
using System.IO;
using System.Threading;
using Post;

struct Stamp { public int Cents; }

static class Program
{
    static void Main(string[] args)
    {
        // By reflection, so that one build runs on every runtime.
        Type loader = typeof(object).Assembly.GetType("System.Runtime.Loader.AssemblyLoadContext");
        object context = loader.GetProperty("Default").GetValue(null);
        string path = Path.GetFullPath(args[0]);
        loader.GetMethod("SetProfileOptimizationRoot").Invoke(context, new[] { Path.GetDirectoryName(path) });
        loader.GetMethod("StartProfileOptimization").Invoke(context, new[] { Path.GetFileName(path) });
        Thread.Sleep(args.Length > 2 ? int.Parse(args[2]) : 0);
        Console.WriteLine((args[1].Contains("weigh") ? Weigh() : 0) + (args[1].Contains("pack") ? Pack() : 0));
    }

    static long Weigh()
    {
        var parcel = new Parcel(1200);
        return Scale.Round(7) + Scale.Round(7L) + (int)parcel + (long)parcel + Scale.Größe();
    }

    static long Pack()
    {
        var crate = new Crate<Stamp>(new Stamp { Cents = 85 });
        long sum = crate.Swap(new Parcel(3)).Content.Grams + new Crate<string>("tea").Content.Length;
        sum += Scale.Count(new KeyValuePair<Stamp, string>()) + Scale.Count(true, 'a', new Stamp());
        return sum + new List<Stamp> { crate.Content }.Count;
    }
}
