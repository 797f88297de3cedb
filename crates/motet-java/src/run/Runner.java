import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Timer;
import java.util.TimerTask;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Compiles the files that a folder's {@code sources} lists, and runs the tests of the classes in its {@code selected}.
 * What happens goes to its {@code events}, a line each, so that both standard streams are the program's own.
 */
final class Runner implements TestExecutionListener {
  private static final int MOST_CAUSES = 5;
  /** What happens between tests includes JUnit's own start, so a short limit for one test does not apply to it. */
  private static final long LEAST_SECONDS_BETWEEN_TESTS = 60;

  private final PrintWriter events;
  private final long timeout;
  private final Timer watchdog = new Timer(true);
  private TimerTask alarm;
  private long started;

  private Runner(PrintWriter events, long timeout) {
    this.events = events;
    this.timeout = timeout;
  }

  /** Takes the folder, the classpath to compile against, and the seconds that one test may take. */
  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    PrintWriter events = new PrintWriter(folder.resolve("events").toFile(), StandardCharsets.UTF_8);
    Runner runner = new Runner(events, Long.parseLong(arguments[2]));
    if (runner.compile(folder, arguments[1])) {
      runner.arm(false);
      var selectors = Files.readAllLines(folder.resolve("selected")).stream().map(DiscoverySelectors::selectClass);
      var request = LauncherDiscoveryRequestBuilder.request().selectors(selectors.toList())
          .configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
      LauncherFactory.create().execute(request.build(), runner);
    }
    runner.tell("done");
    // Threads that a test left behind must not keep the JVM alive.
    System.exit(0);
  }

  private boolean compile(Path folder, String classpath) throws IOException {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var errors = new DiagnosticCollector<JavaFileObject>();
    var files = compiler.getStandardFileManager(errors, Locale.ROOT, StandardCharsets.UTF_8);
    List<String> paths = Files.readAllLines(folder.resolve("sources"));
    List<JavaFileObject> units = new ArrayList<>();
    files.getJavaFileObjectsFromStrings(paths).forEach(units::add);
    var options = List.of("-g", "-d", folder.resolve("classes").toString(), "-cp", classpath);
    boolean compiles = compiler.getTask(null, files, errors, options, null, units).call();
    for (var error : errors.getDiagnostics()) {
      if (error.getKind() == Diagnostic.Kind.ERROR) {
        tell("error", units.indexOf(error.getSource()), error.getPosition(), error.getMessage(Locale.ROOT));
      }
    }
    return compiles;
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    Object source = test.getSource().orElse(null);
    if (source instanceof MethodSource method) {
      tell("start", method.getClassName(), method.getMethodName(), test.getDisplayName());
    } else {
      tell("start", source instanceof ClassSource type ? type.getClassName() : "", "", test.getDisplayName());
    }
    arm(test.isTest());
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    executionStarted(test);
    end("skipped", reason, new StackTraceElement[0]);
    arm(false);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    Throwable thrown = result.getThrowable().orElse(new Throwable());
    switch (result.getStatus()) {
      case SUCCESSFUL -> end(test.isTest() ? "passed" : "left", "", new StackTraceElement[0]);
      case ABORTED -> end("skipped", thrown.getMessage(), new StackTraceElement[0]);
      default -> {
        var causes = Stream.iterate(thrown, cause -> cause != null, Throwable::getCause).limit(MOST_CAUSES);
        String message = String.join("\ncaused by ", causes.map(Throwable::toString).toList());
        end("failed", message, thrown.getStackTrace());
      }
    }
    arm(false);
  }

  /** Ends the JVM unless something else happens in time: no thread can be stopped safely. */
  private void arm(boolean isTest) {
    long seconds = isTest ? timeout : Math.max(timeout, LEAST_SECONDS_BETWEEN_TESTS);
    Thread thread = Thread.currentThread();
    started = System.nanoTime();
    if (alarm != null) {
      alarm.cancel();
    }
    alarm = new TimerTask() {
      @Override
      public void run() {
        end("late", "the test does not end within " + seconds + " s", thread.getStackTrace());
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
        Runtime.getRuntime().halt(1);
      }
    };
    watchdog.schedule(alarm, seconds * 1000);
  }

  private void end(String verdict, String message, StackTraceElement[] stack) {
    var frames = Stream.of(stack).flatMap(at -> Stream.of(at.getClassName(), at.getMethodName(), at.getLineNumber()));
    tell(Stream.concat(Stream.of(verdict, System.nanoTime() - started, message), frames).toArray());
  }

  /** Tabs part the fields. Inside one, a tab becomes a space and a line end becomes NUL. */
  private synchronized void tell(Object... fields) {
    var texts = Stream.of(fields).map(field -> String.valueOf(field).replace('\t', ' ').replaceAll("\\R", "\0"));
    events.print(String.join("\t", texts.toList()) + "\n");
    events.flush();
  }
}
