namespace Freshet;

/// <summary>As in C. What is left out has its default.</summary>
public sealed class FreshetClientOptions
{
    /// <summary>HOST:PORT, HOST or :PORT (127.0.0.1:48888).</summary>
    public string? Address { get; set; }

    /// <summary>Logs in as soon as it can. Null waits for Login.</summary>
    public string? Name { get; set; }

    /// <summary>The game's join arguments, as a JSON object.</summary>
    public string? JoinJson { get; set; }

    /// <summary>With GameVersion: a server that runs another game refuses.</summary>
    public string? Game { get; set; }

    public uint GameVersion { get; set; }

    /// <summary>How far in the past others are drawn (as the link needs).</summary>
    public uint InterpolationMs { get; set; }

    /// <summary>For games with their own movement rules. It must not call the client.</summary>
    public FreshetPredict? Predict { get; set; }

    /// <summary>
    /// A folder for the guest's secret and servers' keys. With "" nothing is stored.
    /// </summary>
    public string? StoragePath { get; set; }

    /// <summary>In place of the stored one: random, and 128 bytes at most.</summary>
    public string? Secret { get; set; }

    /// <summary>A JWT from the game's own backend.</summary>
    public string? Token { get; set; }

    /// <summary>Of the server's key, as the server logs it.</summary>
    public string? Fingerprint { get; set; }

    /// <summary>A PEM file, or "system".</summary>
    public string? CaPath { get; set; }

    /// <summary>No encryption. Servers accept that only from loopback.</summary>
    public bool Plaintext { get; set; }

    /// <summary>See the world before logging in, where the game allows it.</summary>
    public bool Watch { get; set; }

    /// <summary>Reconnect for ever, even to a server that said it was stopping.</summary>
    public bool Persistent { get; set; }

    internal int SizeBytes()
    {
        int size = 0;
        string?[] texts =
            { Address, Name, JoinJson, Game, StoragePath, Secret, Token, Fingerprint, CaPath };
        foreach (string? text in texts) size = checked(size + Writer.SizeOf(text));
        return size;
    }

    internal unsafe RawClientOptions Write(Writer writer) => new()
    {
        address = writer.Text(Address),
        name = writer.Text(Name),
        join_json = writer.Text(JoinJson),
        game = writer.Text(Game),
        game_version = GameVersion,
        interpolation_ms = InterpolationMs,
        storage_path = writer.Text(StoragePath),
        secret = writer.Text(Secret),
        token = writer.Text(Token),
        fingerprint = writer.Text(Fingerprint),
        ca_path = writer.Text(CaPath),
        plaintext = (byte)(Plaintext ? 1 : 0),
        watch = (byte)(Watch ? 1 : 0),
        persistent = (byte)(Persistent ? 1 : 0),
    };
}
