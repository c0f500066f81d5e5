using System;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Freshet.Checks;

/// <summary>Checks layout | Checks CHECK ADDRESS | Checks ADDRESS --headless --name NAME</summary>
internal static class Program
{
    public static void Main(string[] args)
    {
        if (args[0] == "layout") PrintLayout();
        else if (args[1] == "--headless") Headless.Run(args[0], args[3]);
        else Mirror.Run(args[0], args[1]);
    }

    /// <summary>
    /// As the runtime has it: the size of each type, and each member's place or value.
    /// </summary>
    private static void PrintLayout()
    {
        const BindingFlags All =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        foreach (Type type in typeof(FreshetClient).Assembly.GetTypes())
        {
            if (type.IsEnum)
            {
                foreach (object value in Enum.GetValues(type))
                {
                    Console.WriteLine($"constant {type.Name} {value} {(int)value}");
                }
            }
            else if (type.IsDefined(typeof(System.CodeDom.Compiler.GeneratedCodeAttribute)))
            {
                Console.WriteLine($"size {type.Name} - {Marshal.SizeOf(type)}");
                foreach (FieldInfo field in type.GetFields(All))
                {
                    IntPtr offset = Marshal.OffsetOf(type, field.Name);
                    Console.WriteLine($"offset {type.Name} {field.Name} {offset}");
                }
            }
        }
    }
}
