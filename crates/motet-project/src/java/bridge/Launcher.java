import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;

/** Loads classes from a classpath, and compiles those of which it has only the source. */
public final class Launcher extends URLClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final List<String> classpath;

  private Launcher(URL[] urls, List<String> classpath) {
    super(urls, ClassLoader.getPlatformClassLoader());
    this.classpath = classpath;
  }

  /** Takes the classpath, whose first entry is a scratch folder with the bridge's sources. */
  public static void main(String[] classpath) throws IOException, ReflectiveOperationException {
    List<URL> urls = new ArrayList<>();
    for (String entry : classpath) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    Launcher loader = new Launcher(urls.toArray(URL[]::new), List.of(classpath));
    Thread.currentThread().setContextClassLoader(loader);
    loader.loadClass("motet.Bridge").getMethod("serve", List.class).invoke(null, loader.classpath);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    try {
      return super.findClass(name);
    } catch (ClassNotFoundException missing) {
      String file = name.split("\\$")[0].replace('.', '/') + ".java";
      compile(
          classpath.stream()
              .map(entry -> Path.of(entry, file))
              .filter(Files::isRegularFile)
              .findFirst()
              .orElseThrow(() -> missing));
      return super.findClass(name);
    }
  }

  private void compile(Path source) {
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    String[] arguments = {
      "-proc:none", "-nowarn", "-encoding", "UTF-8", "-d", classpath.get(0),
      "-cp", String.join(File.pathSeparator, classpath), source.toString()
    };
    if (ToolProvider.getSystemJavaCompiler().run(null, said, said, arguments) != 0) {
      throw new LinkageError(said.toString());
    }
  }
}
