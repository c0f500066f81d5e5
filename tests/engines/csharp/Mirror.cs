using System;
using System.Collections.Generic;
using System.IO;
using System.Threading;

namespace Freshet.Checks;

/// <summary>The checks against ../mirror.c.</summary>
internal static class Mirror
{
    private static string address = "";

    public static void Run(string check, string server)
    {
        address = server;
        Action run = check switch
        {
            "values" => Values,
            "mistakes" => Mistakes,
            "options" => Options,
            "frames" => Frames,
            "exceptions" => Exceptions,
            "forgotten" => Forgotten,
            _ => throw new ArgumentException(check),
        };
        run();
        Console.WriteLine("passed");
    }

    private static FreshetEvent Await(FreshetClient client, FreshetEventType type)
    {
        for (; ; client.Wait(10))
        {
            while (client.Poll(out FreshetEvent next))
            {
                if (next.Type == type) return next;
                Expect.That(next.Type != FreshetEventType.Closed, $"{type}, not '{next.Text}'");
            }
        }
    }

    private static FreshetClient Join(FreshetPredict? predict = null)
    {
        var client =
            new FreshetClient(new() { Address = address, StoragePath = "", Predict = predict });
        Expect.Equal(client.Login(null), FreshetResult.Ok);
        while (client.View.Avatar == 0) Await(client, FreshetEventType.Enter);
        return client;
    }

    private static FreshetMembers Everything(string text, ulong who) => new()
    {
        ["text"] = text,
        ["flag"] = true,
        ["count"] = -5_000_000_000,
        ["ratio"] = 0.25f,
        ["bytes"] = new byte[] { 0, 255, 7 },
        ["who"] = FreshetArg.Entity(who),
        ["places"] = new FreshetArg[]
        {
            new FreshetMembers { ["y"] = 2, ["x"] = 1.5 },
            new FreshetArg[] { 3, 4 },
        },
    };

    private static void Values()
    {
        using FreshetClient client = Join();
        ulong avatar = client.View.Avatar;
        string text = "Grüße 🌊" + new string('x', 2000);
        Expect.Equal(client.Call("echo", Everything(text, avatar), ulong.MaxValue),
            FreshetResult.Ok);
        FreshetEvent answer = Await(client, FreshetEventType.Answer);
        FreshetValue value = answer.Value;
        Expect.Equal((answer.Name, answer.Call, value.Count), ("echo", ulong.MaxValue, 7));
        Expect.Equal((value["flag"].AsBool(), value["count"].AsInt()), (true, -5_000_000_000));
        Expect.Equal((value["ratio"].AsNumber(), value["who"].AsEntity()), (0.25, avatar));
        Expect.Equal(value["text"].AsString(), text);
        Expect.Equal(BitConverter.ToString(value["bytes"].AsBytes()), "00-FF-07");
        var copy = new byte[value["bytes"].ByteCount];
        value["bytes"].CopyTo(copy);
        Expect.Equal(copy[1], (byte)255);
        Expect.Equal(value["places"].ToString(), "[{\"x\":1.5,\"y\":2},{\"x\":3,\"y\":4}]");
        Expect.Equal(value["places"][1].AsPoint().Y, 4);

        Expect.That(client.TryGetEntity(avatar, out FreshetEntity me), "the avatar");
        Expect.Equal((me.Kind, me.Owned, me.Fields["size"].AsNumber()), ("runner", true, 1.75));
        Expect.That(!me.Fields.TryGet("siz", out _) && !me.Fields.TryGet("sizé", out _),
            "no match");
        Expect.That(!client.TryGetEntity(12345, out _), "no such entity");

        client.Call("refuse", default, 2);
        FreshetEvent error = Await(client, FreshetEventType.Error);
        Expect.Equal((error.Call, error.Text), (2ul, "Nö"));

        FreshetSchema schema = client.Schema!;
        Expect.Equal((schema.Id, schema.Version, schema.TickRate), ("mirror", 7u, 60u));
        Expect.That(schema.InputPerTick && schema.Kinds[0].Fields[0].Predicted, "prediction");
        Expect.Equal(schema.Commands[0].Answer!.Members[3].MaxLength, 3000u);
    }

    private static void Mistakes()
    {
        FreshetClient client = Join();
        Expect.Equal(client.Send("echo", "text"), FreshetResult.Invalid);
        Expect.That(client.Error.Contains("echo"), $"the command in '{client.Error}'");
        Expect.Equal(client.Send(null!), FreshetResult.Invalid);
        Expect.Equal(client.Send("echo", Everything(new string('x', 1 << 20), 0)),
            FreshetResult.Invalid);
        Expect.Throws<ArgumentException>(() => client.Send("refuse\0"));
        var circle = new FreshetMembers();
        circle["self"] = circle;
        Expect.Throws<ArgumentException>(() => client.Hold(circle));

        client.Call("echo", Everything("", 0), 1);
        FreshetEvent answer = Await(client, FreshetEventType.Answer);
        FreshetValue all = answer.Value, text = all["text"], count = all["count"];
        Expect.Throws<InvalidCastException>(() => count.AsString());
        Expect.Throws<KeyNotFoundException>(() => _ = all["nothing"]);
        Expect.Throws<ArgumentOutOfRangeException>(() => _ = all[7]);
        client.Poll(out _);
        Expect.Throws<InvalidOperationException>(() => text.AsString(), "next poll");
        Expect.Throws<InvalidOperationException>(() => _ = all[0], "next poll");
        Expect.Throws<InvalidOperationException>(() => _ = all.ToString(), "next poll");
        Expect.Throws<InvalidOperationException>(() => _ = answer.Text, "next poll");
        Expect.Equal((count.AsInt(), answer.Name), (-5_000_000_000, "echo"));

        client.TryGetEntity(client.View.Avatar, out FreshetEntity me);
        client.Dispose();
        client.Dispose();
        Expect.Throws<InvalidOperationException>(() => _ = me.Fields[0]);
        Expect.Throws<ObjectDisposedException>(() => client.Poll(out _));
    }

    private static void Options()
    {
        string storage = Path.Combine(Environment.CurrentDirectory, "保存 é");
        using var client =
            new FreshetClient(new() { Address = address, Name = "Zoë", StoragePath = storage });
        Expect.Equal(Await(client, FreshetEventType.Welcome).Text, "Zoë");
        Expect.Equal((client.Name, client.Zone, client.State), ("Zoë", null, FreshetState.Playing));
        Expect.That(File.Exists(Path.Combine(storage, "secret")), "a secret");

        using var wary =
            new FreshetClient(new() { Address = address, Fingerprint = new string('0', 64) });
        Expect.Equal(Await(wary, FreshetEventType.Closed).Name, "untrusted");
        using var lost = new FreshetClient(new() { Address = "a:b:c" });
        Expect.Equal(Await(lost, FreshetEventType.Closed).Name, "unreachable");
    }

    /// <summary>
    /// A game's whole frame, with prediction, allocates nothing once it has begun.
    /// </summary>
    private static void Frames()
    {
        int thread = Environment.CurrentManagedThreadId, steps = 0, strangers = 0;
        using FreshetClient client = Join((body, input) =>
        {
            double step = input["step"].AsNumber();
            body.Position.X += step;
            body.Set("strides", body.Fields["strides"].AsInt() + (step != 0 ? 1 : 0));
            steps++;
            if (Environment.CurrentManagedThreadId != thread) strangers++;
        });
        var held = new FreshetMembers();
        long tocks = 0, drawn = 0, answers = 0, ahead = 0, frame = 0;
        FreshetMembers args = Everything("Grüße", 0);
        void PlayUntil(long goal)
        {
            for (; tocks < goal || answers < goal / 60; frame++)
            {
                client.Wait(8);
                while (client.Poll(out FreshetEvent next))
                {
                    if (next.Name == "tock" && next.Value.AsInt() >= 0) tocks++;
                    if (next.Type == FreshetEventType.Answer && next.Value["flag"].AsBool())
                    {
                        answers++;
                    }
                }
                held["step"] = frame % 40 < 20 ? 0.5 : -0.25;
                client.Hold(held);
                if (frame % 8 == 0) client.Call("echo", args, 1);
                foreach (FreshetEntity entity in client.Visible)
                {
                    if (entity.Kind == "runner" && entity.Pose.Position.X > 0) drawn++;
                    if (entity.Shown["strides"].AsInt() > entity.Fields["strides"].AsInt()) ahead++;
                }
                if (client.Name == null || client.Stats.Players == 0 || client.Schema == null)
                {
                    frame++;
                }
            }
        }
        PlayUntil(60);
        GC.Collect();
        (steps, drawn, ahead) = (0, 0, 0);
        long firstFrame = frame, before = GC.GetAllocatedBytesForCurrentThread();
        PlayUntil(240);
        long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
        Expect.Equal(allocated, 0);
        Expect.That(drawn >= 21 * (frame - firstFrame), $"all to be drawn, not {drawn}");
        Expect.That(steps > 0 && ahead > 0 && client.Stats.PredictedTicks > 0, "prediction");
        Expect.Equal(strangers, 0);

        before = GC.GetAllocatedBytesForCurrentThread();
        GC.KeepAlive(new byte[100]);
        Expect.That(GC.GetAllocatedBytesForCurrentThread() > before, "the runtime to count");
    }

    private static void Exceptions()
    {
        FreshetClient? client = null;
        FreshetValue kept = default;
        client = Join((body, input) =>
        {
            kept = input;
            client?.Poll(out _);
        });
        void Play()
        {
            for (; ; client.Wait(10))
            {
                while (client.Poll(out _)) { }
                client.Hold(new FreshetMembers { ["step"] = 1 });
                client.TryGetEntity(client.View.Avatar, out _);
            }
        }
        Expect.Throws<InvalidOperationException>(Play, "must not call the client");
        Expect.Throws<InvalidOperationException>(() => _ = kept["step"], "until it returns");
        Expect.Equal(client.State, FreshetState.Playing);
        client.Dispose();
    }

    /// <summary>
    /// A client that nobody disposes of still leaves, though its step refers to it.
    /// </summary>
    private static void Forgotten()
    {
        using FreshetClient witness = Join();
        ulong avatar = 0;
        // Mono takes whatever a stack once held for a reference, so this stack has to end.
        var thread = new Thread(() =>
        {
            FreshetClient? client = null;
            client = Join((body, input) => GC.KeepAlive(client));
            avatar = client.View.Avatar;
            while (!witness.TryGetEntity(avatar, out _)) Await(witness, FreshetEventType.Message);
            GC.KeepAlive(client);
        });
        thread.Start();
        thread.Join();
        while (witness.TryGetEntity(avatar, out _))
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            Await(witness, FreshetEventType.Message);
        }
    }
}
