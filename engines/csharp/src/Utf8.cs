using System;
using System.Text;

namespace Freshet;

internal static unsafe class Utf8
{
    public static ReadOnlySpan<byte> Span(byte* text)
    {
        int length = 0;
        while (text[length] != 0) length++;
        return new ReadOnlySpan<byte>(text, length);
    }

    public static string? Read(byte* text) =>
        text == null ? null : Encoding.UTF8.GetString(Span(text));

    /// <summary>Allocates nothing for a name in ASCII.</summary>
    public static bool Is(byte* text, string name)
    {
        for (int i = 0; i < name.Length; i++)
        {
            if (name[i] > 0x7F) return Read(text) == name;
            if (text[i] == 0 || text[i] != name[i]) return false;
        }
        return text[name.Length] == 0;
    }
}
