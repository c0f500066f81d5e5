using System;
using System.Text;

namespace Freshet;

/// <summary>
/// Lays out a call's strings and values for C, in a buffer that the caller has pinned.
/// </summary>
internal unsafe ref struct Writer
{
    // Deeper than any schema, so only a value that holds itself comes here.
    private const int DepthMax = 32;

    private byte* next;
    private readonly byte* end;

    public Writer(byte* start, int sizeBytes)
    {
        next = start;
        end = start + sizeBytes;
    }

    /// <summary>Makes the buffer large enough for a name and a value.</summary>
    public static byte[] Reserve(ref byte[] buffer, string? name, in FreshetArg value)
    {
        int needed = checked(SizeOf(name) + SizeOf(value, 0));
        if (needed > buffer.Length) buffer = new byte[Math.Max(needed, 2 * buffer.Length)];
        return buffer;
    }

    public static int SizeOf(string? text) =>
        text == null ? 0 : Aligned(Encoding.UTF8.GetByteCount(text) + 1);

    public byte* Text(string? text)
    {
        if (text == null) return null;
        if (text.Contains('\0')) throw new ArgumentException("The text holds a NUL.", nameof(text));
        return Encode(text, out _);
    }

    public RawValue Value(in FreshetArg value)
    {
        var raw = new RawValue { type = value.Type };
        raw.@as.integer = value.Bits;
        switch (value.Contents)
        {
            case string text:
                raw.@as.@string = Encode(text, out raw.length);
                break;
            case byte[] bytes:
                raw.length = (uint)bytes.Length;
                raw.@as.bytes = Take(bytes.Length);
                bytes.CopyTo(new Span<byte>(raw.@as.bytes, bytes.Length));
                break;
            case FreshetArg[] items:
                TakeItems(ref raw, items.Length);
                for (int i = 0; i < raw.length; i++) raw.@as.items[i] = Value(items[i]);
                break;
            case FreshetMembers members:
                TakeItems(ref raw, members.Items.Count);
                for (int i = 0; i < raw.length; i++)
                {
                    raw.@as.items[i] = Value(members.Items[i].Value);
                    raw.@as.items[i].name = Text(members.Items[i].Name);
                }
                break;
        }
        return raw;
    }

    private static int Aligned(int sizeBytes) => checked(sizeBytes + 7) & ~7;

    private static int SizeOf(in FreshetArg value, int depth)
    {
        if (depth > DepthMax)
        {
            throw new ArgumentException("It is nested too deeply.", nameof(value));
        }
        int size = 0;
        switch (value.Contents)
        {
            case string text:
                return SizeOf(text);
            case byte[] bytes:
                return Aligned(bytes.Length);
            case FreshetArg[] items:
                foreach (FreshetArg item in items)
                {
                    size = checked(size + sizeof(RawValue) + SizeOf(item, depth + 1));
                }
                break;
            case FreshetMembers members:
                foreach (var (name, member) in members.Items)
                {
                    size =
                        checked(size + sizeof(RawValue) + SizeOf(name) + SizeOf(member, depth + 1));
                }
                break;
        }
        return size;
    }

    private byte* Take(int sizeBytes)
    {
        if (Aligned(sizeBytes) > end - next)
        {
            throw new InvalidOperationException("A value changed while it was being sent.");
        }
        byte* start = next;
        next += Aligned(sizeBytes);
        return start;
    }

    private void TakeItems(ref RawValue raw, int count)
    {
        raw.length = (uint)count;
        raw.@as.items = (RawValue*)Take(count * sizeof(RawValue));
    }

    private byte* Encode(string text, out uint length)
    {
        int sizeBytes = Encoding.UTF8.GetByteCount(text);
        byte* bytes = Take(sizeBytes + 1);
        fixed (char* letters = text) Encoding.UTF8.GetBytes(letters, text.Length, bytes, sizeBytes);
        bytes[sizeBytes] = 0;
        length = (uint)sizeBytes;
        return bytes;
    }
}
