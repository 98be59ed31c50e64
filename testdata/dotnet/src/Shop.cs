using System;
using System.Collections.Generic;

[assembly: System.Reflection.AssemblyVersion("1.2.3.4")]
[assembly: System.Runtime.Versioning.TargetFramework(".NETCoreApp,Version=v10.0")]

namespace Shop;

// It uses no assembly but System.Runtime and System.Collections, so that a patch has others to bring in.
public class Cart
{
    public struct Line
    {
        public string Name;
        public int Cents;
    }

    readonly List<Line> lines = new();

    public int Discount { get; init; }

    static ReadOnlySpan<byte> Shipping => [5, 7, 11, 13, 17];

    public void Add(int cents) => Add("gift \"card\"\n", cents);

    public void Add(string name, int cents) => lines.Add(new Line { Name = name, Cents = cents });

    public int Total()
    {
        int total = 0;
        foreach (var line in lines) total += line.Cents;
        return total - Discount;
    }

    public static int Tax(int cents) => cents > 100 ? cents / 10 : 0;

    public static int Zone(int code) => code switch { 0 => 3, 1 => 1, 2 => 4, _ => Shipping[code % 5] };

    public static int Share(int cents, int people)
    {
        try
        {
            if (people != 1) cents /= people;
        }
        catch (DivideByZeroException) when (cents > 0) { cents = -1; }
        catch (ArithmeticException) { cents = -2; }
        return cents;
    }
}

// Every kind of signature.
public static unsafe class Signatures
{
    public static volatile int Counter;

    public static T First<T>(T[] items) => items[0];

    public static double Grid(double[,] grid) => grid[1, 2] * -0.0 + double.NaN + 1.5f * Counter;

    public static int Pinned(byte[] bytes, delegate* unmanaged[Cdecl]<byte*, int> count)
    {
        fixed (byte* start = bytes) return count(start);
    }

    public static Func<long> Closure(long[] items) => () => First(items) + long.MinValue;

    public static void Log(string format, __arglist) { }

    public static void LogTwo() => Log("\ud800", __arglist(1, typeof(List<>)));
}

static class Program
{
    static int Main()
    {
        var cart = new Cart { Discount = 100 };
        cart.Add("tea", 120);
        cart.Add(5);
        return cart.Total() + Cart.Tax(120) + Cart.Zone(2) + Cart.Share(8, 1) + Cart.Share(8, 0);
    }
}
