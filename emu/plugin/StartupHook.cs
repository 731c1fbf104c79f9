using System;
using System.IO;
using System.Text.Json;

using Antmicro.Renode.Core;
using Antmicro.Renode.Logging;
using Antmicro.Renode.Peripherals.Kwsemu;
using Antmicro.Renode.Utilities;

// The .NET runtime calls this before Renode's Main. It serves Python's commands and never returns, so
// Renode opens no Monitor, window or port.
internal static class StartupHook
{
    public static void Initialize()
    {
        var channel = new Channel(int.Parse(Environment.GetEnvironmentVariable("KWSEMU_CHANNEL")));
        ConfigurationManager.Initialize(Path.Combine(Path.GetTempPath(), "renode.config"));
        EmulationManager.RebuildInstance();
        Logger.AddBackend(ConsoleBackend.Instance, "console");
        ConsoleBackend.Instance.PlainMode = true;
        ConsoleBackend.Instance.SetLogLevel(LogLevel.Error);
        TypeManager.Instance.ScanFile(typeof(StartupHook).Assembly.Location);
        while(true)
        {
            var command = channel.Receive();
            try
            {
                channel.Send(new { reply = Execute(command, channel) });
            }
            catch(Exception error)
            {
                channel.Send(new { error = $"{error.GetBaseException().Message}\n{error}" });
            }
        }
    }

    private static object Execute(JsonElement command, Channel channel)
    {
        switch(command.GetProperty("command").GetString())
        {
        case "ping":
            return null;
        case "create":
            session?.Dispose();
            session = null;
            session = new Session(channel, command);
            return null;
        case "load":
            session.Load(command);
            return null;
        case "run":
            return session.RunUntil(command.GetProperty("until_s").GetDouble());
        case "read":
            return session.Read(command.GetProperty("address").GetUInt32(), command.GetProperty("size").GetInt32());
        case "start_over":
            session.StartOver();
            return null;
        case "profile":
            return session.Profile;
        case "registers":
            return session.RegisterAddresses();
        case "monitor":
            return session.RunMonitorCommand(command.GetProperty("text").GetString());
        case "type":
            session.Injector.Type(command);
            return null;
        case "write":
            session.Write(command.GetProperty("address").GetUInt32(), command.GetProperty("data").GetBytesFromBase64());
            return null;
        case "debug":
            return session.Debugger.Apply(command);
        case "inject":
            session.Injector.Add(command);
            return null;
        default:
            throw new ArgumentException("unknown command");
        }
    }

    private static Session session;
}
