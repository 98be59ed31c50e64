// Prints the line of each of three exceptions, as its stack trace has it.
using System;
using System.Diagnostics;
using System.Threading.Tasks;

public static class Lines
{
    static void Plain(int which)
    {
        if (which == 0)
        {
            string first = "first";
            throw new Exception(first);
        }
#line 500 "Other.cs"
        throw new Exception("second");
#line default
    }

    static async Task Later()
    {
        int hoisted = 3;
        await Task.Yield();
        throw new Exception(hoisted.ToString());
    }

    static void Show(Action action)
    {
        try { action(); }
        catch (Exception error) { Console.WriteLine(new StackTrace(error, true).GetFrame(0).GetFileLineNumber()); }
    }

    static void Main()
    {
        Show(() => Plain(0));
        Show(() => Plain(1));
        Show(() => Later().GetAwaiter().GetResult());
    }
}
