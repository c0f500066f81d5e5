// The shapes of what the manual's Unity script uses, so that the script can be compiled.
namespace UnityEngine;

public class MonoBehaviour
{
    public Transform transform = new();
}

public class Transform
{
    public Vector3 position;
}

public record struct Vector3(float x, float y, float z);

public static class Input
{
    public static float GetAxisRaw(string axis) => 0;
}

public static class Debug
{
    public static void LogError(object? message) { }
}
