using System;
using System.Collections.Generic;

namespace Freshet.Checks;

internal static class Expect
{
    public static void That(bool condition, string what)
    {
        if (!condition) throw new InvalidOperationException($"Expected {what}.");
    }

    public static void Equal<T>(T actual, T expected) =>
        That(EqualityComparer<T>.Default.Equals(actual, expected), $"{expected}, not {actual}");

    public static void Throws<T>(Action action, string part = "") where T : Exception
    {
        try
        {
            action();
        }
        catch (T exception) when (exception.Message.Contains(part))
        {
            return;
        }
        throw new InvalidOperationException($"Expected {typeof(T).Name}.");
    }
}
