using System;
using System.Collections.Generic;
using System.Text;

namespace Freshet;

/// <summary>
/// What a field holds or an event carries. Numbers last; text, bytes and items throw when they are
/// read after the next poll. Reading it as another type throws, but None reads as zero or empty.
/// </summary>
public readonly unsafe struct FreshetValue
{
    private readonly RawValue raw;
    private readonly Lease lease;

    internal FreshetValue(in RawValue raw, Lease lease)
    {
        this.raw = raw;
        this.lease = lease;
    }

    public FreshetType Type => raw.type;

    /// <summary>The items of a list, the members of a struct, or else 0.</summary>
    public int Count => Type is FreshetType.List or FreshetType.Struct ? (int)raw.length : 0;

    public FreshetValue this[int index]
    {
        get
        {
            if ((uint)index >= Count) throw new ArgumentOutOfRangeException(nameof(index));
            lease.Check();
            return new FreshetValue(raw.@as.items[index], lease);
        }
    }

    /// <summary>A struct's member. Throws if there is none of that name.</summary>
    public FreshetValue this[string name] => TryGet(name, out FreshetValue member)
        ? member
        : throw new KeyNotFoundException($"There is no member '{name}'.");

    public bool TryGet(string name, out FreshetValue member)
    {
        for (int i = 0; Type == FreshetType.Struct && i < Count; i++)
        {
            member = this[i];
            if (member.raw.name != null && lease.Keep(Utf8.Is(member.raw.name, name))) return true;
        }
        member = default;
        return false;
    }

    public bool AsBool() => Has(FreshetType.Bool) && raw.@as.boolean != 0;

    public long AsInt() => Has(FreshetType.Int) ? raw.@as.integer : 0;

    /// <summary>Also takes an integer.</summary>
    public double AsNumber() =>
        Type == FreshetType.Int ? AsInt() : Has(FreshetType.Number) ? raw.@as.number : 0;

    public ulong AsEntity() => Has(FreshetType.Entity) ? raw.@as.entity : 0;

    /// <summary>Allocates. CopyTo does not.</summary>
    public string AsString() =>
        Has(FreshetType.String) ? lease.Keep(Encoding.UTF8.GetString(Contents)) : "";

    /// <summary>Allocates. CopyTo does not.</summary>
    public byte[] AsBytes() => lease.Keep(Contents.ToArray());

    /// <summary>The size of bytes, or of a string as UTF-8.</summary>
    public int ByteCount => Contents.Length;

    /// <summary>Copies bytes, or a string as UTF-8.</summary>
    public void CopyTo(Span<byte> destination)
    {
        Contents.CopyTo(destination);
        lease.Keep(0);
    }

    /// <summary>A struct's first members, as the walk and steer roles have them.</summary>
    public FreshetPoint AsPoint()
    {
        lease.Check();
        return lease.Keep(Native.freshet_to_point(raw));
    }

    /// <summary>As JSON.</summary>
    public override string ToString()
    {
        if (Type is FreshetType.String or FreshetType.Bytes || Count > 0) lease.Check();
        int length = (int)Native.freshet_to_json(raw, null, UIntPtr.Zero);
        var json = new byte[length + 1];
        fixed (byte* room = json) Native.freshet_to_json(raw, room, (UIntPtr)json.Length);
        return lease.Keep(Encoding.UTF8.GetString(json, 0, length));
    }

    private ReadOnlySpan<byte> Contents
    {
        get
        {
            if (Type != FreshetType.String && !Has(FreshetType.Bytes)) return default;
            lease.Check();
            return new ReadOnlySpan<byte>(raw.@as.bytes, (int)raw.length);
        }
    }

    private bool Has(FreshetType wanted)
    {
        if (Type == wanted || Type == FreshetType.None) return Type == wanted;
        throw new InvalidCastException($"The value is of type {Type}, not {wanted}.");
    }
}
