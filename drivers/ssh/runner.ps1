# Runs one script, and keeps to what Windows PowerShell 5.1 has. powershell.go
# sends the job and defines $stdin and Decode; transcript.go reads the reports.
$ErrorActionPreference = 'Stop'
$windows = $env:OS -eq 'Windows_NT'
$fields = $stdin.ReadLine().Split(',')
if ($fields[-1] -cne 'end') { exit 1 }
$token, $directory, $file, $inline = $fields[0..3] | ForEach-Object { Decode $_ }

function Report($text) {
    $bytes = [Text.Encoding]::UTF8.GetBytes("`n$token $text`n")
    foreach ($stream in [Console]::OpenStandardOutput(), [Console]::OpenStandardError()) {
        $stream.Write($bytes, 0, $bytes.Length)
        $stream.Flush()
    }
}

try {
    $directory = [IO.Path]::GetFullPath([IO.Path]::Combine($HOME, $directory))
    if (-not [IO.Directory]::Exists($directory)) {
        $null = [IO.Directory]::CreateDirectory($directory)
        if ($windows) {
            # Only for the user, the system and the administrators.
            $user = [Security.Principal.WindowsIdentity]::GetCurrent().User.Value
            $null = icacls $directory /inheritance:r /grant:r "*${user}:(OI)(CI)F" '*S-1-5-18:(OI)(CI)F' '*S-1-5-32-544:(OI)(CI)F'
            if ($LASTEXITCODE) { throw 'it cannot be made private' }
        }
    }
} catch {
    Report "refused the directory $directory cannot be used; choose one that the user may create: $_"
    exit 1
}
if (-not $inline) {
    $file = [IO.Path]::Combine($directory, $file)
    if (-not [IO.File]::Exists($file)) {
        Report "refused there is no script $file; check its path, and that it is uploaded"
        exit 1
    }
}

# The script gets a process of its own, with an empty input and its own exit code.
$launcher = @'
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
try { [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false) } catch {}
$global:LASTEXITCODE = 0
try { & $args[0] | Out-Default } catch {
    [Console]::Error.WriteLine("$_")
    [Console]::Error.WriteLine($_.InvocationInfo.PositionMessage)
    exit 1
}
exit $LASTEXITCODE
'@
$scratch = [IO.Path]::Combine([IO.Path]::GetTempPath(), [IO.Path]::GetRandomFileName())
$null = [IO.Directory]::CreateDirectory($scratch)
try {
    $launcherFile = [IO.Path]::Combine($scratch, 'launcher.ps1')
    [IO.File]::WriteAllText($launcherFile, $launcher)
    if ($inline) {
        $file = [IO.Path]::Combine($scratch, 'inline.ps1')
        [IO.File]::WriteAllText($file, $inline, [Text.UTF8Encoding]::new($true))
    }
    $start = [Diagnostics.ProcessStartInfo]::new([Diagnostics.Process]::GetCurrentProcess().MainModule.FileName)
    $start.Arguments = "-NoLogo -NoProfile -NonInteractive -ExecutionPolicy Bypass -File `"$launcherFile`" `"$file`""
    $start.WorkingDirectory = $directory
    $start.UseShellExecute = $false
    $start.RedirectStandardInput = $true
    for ($i = 4; $i -lt $fields.Length - 1; $i += 2) {
        $start.EnvironmentVariables[(Decode $fields[$i])] = Decode $fields[$i + 1]
    }

    Report started
    $script = [Diagnostics.Process]::Start($start)
    $script.StandardInput.Close()
    $inputEnded = $stdin.ReadLineAsync()
    while (-not $script.WaitForExit(100)) {
        if (-not $inputEnded.IsCompleted) { continue }
        if ($windows) { $null = taskkill /T /F /PID $script.Id } else { $script.Kill($true) }
    }
} finally {
    Remove-Item -LiteralPath $scratch -Recurse -Force -ErrorAction SilentlyContinue
}
Report "exit $($script.ExitCode)"
exit
