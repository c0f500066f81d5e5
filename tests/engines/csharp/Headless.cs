using System;
using System.Collections.Concurrent;
using System.Text;
using System.Threading;

namespace Freshet.Checks;

/// <summary>As much of freshet-client --headless as the shared tests read.</summary>
internal static class Headless
{
    public static void Run(string address, string name)
    {
        Console.OutputEncoding = Console.InputEncoding = new UTF8Encoding(false);
        var lines = new ConcurrentQueue<string?>();
        new Thread(() =>
        {
            for (string? line; (line = Console.ReadLine()) != null;) lines.Enqueue(line);
            lines.Enqueue(null);
        })
        { IsBackground = true }.Start();

        using var client = new FreshetClient(new() { Address = address, Name = name });
        for (; ; client.Wait(10))
        {
            while (client.Poll(out FreshetEvent next))
            {
                if (next.Type == FreshetEventType.Closed)
                {
                    Expect.Equal(next.Name, "left");
                    return;
                }
                Print(client, next);
            }
            while (lines.TryDequeue(out string? line))
            {
                string[]? parts = line?.Split('|', 2);
                if (parts == null) client.Leave();
                else Expect.Equal(client.SendJson(parts[0], parts[1]), FreshetResult.Ok);
            }
        }
    }

    private static void Print(FreshetClient client, in FreshetEvent next)
    {
        string type = next.Resumed && next.Type == FreshetEventType.Welcome
            ? "reconnected"
            : next.Type.ToString().ToLowerInvariant();
        string line = $"{{\"event\":\"{type}\",\"id\":{next.Entity},\"data\":{next.Value}";
        if (client.TryGetEntity(next.Entity, out FreshetEntity entity))
        {
            FreshetPoint at = entity.Confirmed.Position;
            line +=
                FormattableString.Invariant($",\"x\":{at.X},\"y\":{at.Y},\"fields\":{entity.Fields}");
        }
        Console.WriteLine(line + "}");
    }
}
