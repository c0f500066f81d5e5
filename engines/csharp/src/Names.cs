using System;
using System.Collections.Generic;
using System.Text;

namespace Freshet;

/// <summary>The names of kinds, events and codes, each made a string only once.</summary>
internal sealed unsafe class Names
{
    // More than any schema has. A server can make up further codes without end.
    private const int CountMax = 4096;

    private readonly Dictionary<int, (byte[] Bytes, string Text)> known = new();

    public string? Of(byte* name)
    {
        if (name == null) return null;
        ReadOnlySpan<byte> bytes = Utf8.Span(name);
        int hash = 0;
        for (int i = 0; i < bytes.Length; i++) hash = HashCode.Combine(hash, name[i]);
        for (; known.TryGetValue(hash, out var entry); hash++)
        {
            if (bytes.SequenceEqual(entry.Bytes)) return entry.Text;
        }
        string text = Encoding.UTF8.GetString(bytes);
        if (known.Count < CountMax) known[hash] = (bytes.ToArray(), text);
        return text;
    }
}
