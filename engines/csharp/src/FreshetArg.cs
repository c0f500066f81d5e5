using System;
using System.Collections.Generic;

namespace Freshet;

/// <summary>
/// A value to send. A bool, a number, a string, bytes, an array of these and FreshetMembers all
/// convert to it, and the default is none.
/// </summary>
public readonly struct FreshetArg
{
    private FreshetArg(FreshetType type, long bits)
    {
        (Type, Bits, Contents) = (type, bits, null);
    }

    private FreshetArg(FreshetType type, object? contents)
    {
        (Type, Bits, Contents) = (contents == null ? FreshetType.None : type, 0, contents);
    }

    internal FreshetType Type { get; }

    internal long Bits { get; }

    internal object? Contents { get; }

    public static FreshetArg Entity(ulong id) => new(FreshetType.Entity, (long)id);

    public static implicit operator FreshetArg(bool value) => new(FreshetType.Bool, value ? 1 : 0);

    public static implicit operator FreshetArg(long value) => new(FreshetType.Int, value);

    public static implicit operator FreshetArg(double value) =>
        new(FreshetType.Number, BitConverter.DoubleToInt64Bits(value));

    public static implicit operator FreshetArg(string? value) => new(FreshetType.String, value);

    public static implicit operator FreshetArg(byte[]? value) => new(FreshetType.Bytes, value);

    /// <summary>A list, or a struct's members in the schema's order.</summary>
    public static implicit operator FreshetArg(FreshetArg[]? items) => new(FreshetType.List, items);

    public static implicit operator FreshetArg(FreshetMembers? members) =>
        new(FreshetType.Struct, members);
}

/// <summary>
/// A struct to send. Keep one and set it again each frame, which allocates nothing.
/// </summary>
public sealed class FreshetMembers
{
    internal List<(string Name, FreshetArg Value)> Items { get; } = new();

    public FreshetArg this[string name]
    {
        set
        {
            if (name == null) throw new ArgumentNullException(nameof(name));
            int at = 0;
            while (at < Items.Count && Items[at].Name != name) at++;
            if (at == Items.Count) Items.Add(default);
            Items[at] = (name, value);
        }
    }

    public void Clear() => Items.Clear();
}
