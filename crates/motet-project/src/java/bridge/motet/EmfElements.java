package motet;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.emf.common.notify.Notification;
import org.eclipse.emf.common.notify.impl.AdapterImpl;
import org.eclipse.emf.common.util.BasicEList;
import org.eclipse.emf.common.util.URI;
import org.eclipse.emf.ecore.EEnumLiteral;
import org.eclipse.emf.ecore.EObject;
import org.eclipse.emf.ecore.EPackage;
import org.eclipse.emf.ecore.EcorePackage;
import org.eclipse.emf.ecore.resource.Resource;
import org.eclipse.emf.ecore.resource.ResourceSet;
import org.eclipse.emf.ecore.resource.impl.ResourceSetImpl;
import org.eclipse.emf.ecore.resource.impl.URIHandlerImpl;
import org.eclipse.emf.ecore.util.EcoreUtil;
import org.eclipse.emf.ecore.xmi.XMLResource;
import org.eclipse.emf.ecore.xmi.impl.XMIResourceFactoryImpl;
import org.eclipse.emf.ecore.xml.namespace.XMLNamespacePackage;
import org.eclipse.emf.ecore.xml.type.XMLTypePackage;

/** Models as the user's own EMF loads them, with generated classes where the classpath has those. */
final class EmfElements extends AdapterImpl implements Elements {
  private static final Map<String, Boolean> OPTIONS = Map.of(XMLResource.OPTION_DEFER_IDREF_RESOLUTION, true);

  /** By namespace, and by the URI of their file. */
  private final Map<String, EPackage> packages = new HashMap<>();

  private final List<Object> ofMetamodels = new ArrayList<>();
  private final List<Object> ofModels = new ArrayList<>();
  private final Map<Object, Integer> metamodelNumbers = new IdentityHashMap<>();
  private final Map<Object, Integer> modelNumbers = new IdentityHashMap<>();
  private boolean isChanged;

  EmfElements() {
    // Outside Eclipse, a package registers itself when it is first used.
    List.of(EcorePackage.eINSTANCE, XMLTypePackage.eINSTANCE, XMLNamespacePackage.eINSTANCE).forEach(EPackage::getName);
  }

  @Override
  public void load(boolean areMetamodels, List<?> files, List<?> classpath) {
    List<Object> elements = areMetamodels ? ofMetamodels : ofModels;
    Map<Object, Integer> numbers = areMetamodels ? metamodelNumbers : modelNumbers;
    elements.clear();
    numbers.clear();
    if (areMetamodels) {
      packages.clear();
      List<?> namespaces = files.stream().flatMap(file -> part(file, 2).stream()).filter(this::isUnknown).toList();
      classpath.forEach(entry -> registerGenerated(Path.of((String) entry), namespaces));
    }
    List<Resource> resources = read(files);
    for (int index = 0; index < files.size(); index++) {
      for (Object fragment : part(files.get(index), 4)) {
        EObject element = resources.get(index).getEObject((String) fragment);
        Object value = areMetamodels && element instanceof EEnumLiteral literal ? literal.getInstance() : element;
        int number = areMetamodels ? -1 - elements.size() : elements.size();
        elements.add(value);
        numbers.put(element, number);
        numbers.put(value, number);
        if (areMetamodels && element instanceof EPackage known) {
          packages.put(known.getNsURI() == null ? known.getName() : known.getNsURI(), known);
          packages.putIfAbsent(uriOf(files.get(index)).toString(), known);
        } else if (!areMetamodels && element != null) {
          element.eAdapters().add(this);
        }
      }
    }
  }

  private List<Resource> read(List<?> files) {
    ResourceSet set = newResourceSet();
    List<Resource> resources = new ArrayList<>();
    for (Object file : files) {
      URI uri = uriOf(file);
      EPackage generated =
          part(file, 2).stream().limit(1).map(name -> EPackage.Registry.INSTANCE.getEPackage((String) name))
              .filter(known -> known != null).findFirst().orElse(null);
      resources.add(generated == null ? set.createResource(uri) : generated.eResource());
      part(file, 3).forEach(alias -> set.getURIConverter().getURIMap().put(URI.createURI((String) alias), uri));
      if (generated != null) {
        set.getPackageRegistry().put(uri.toString(), generated);
      }
    }
    for (int index = 0; index < files.size(); index++) {
      Resource resource = resources.get(index);
      if (resource.getResourceSet() == set) {
        try {
          resource.load(new ByteArrayInputStream((byte[]) ((List<?>) files.get(index)).get(1)), OPTIONS);
        } catch (IOException | RuntimeException error) {
          throw new Refusal(true, "EMF cannot load `" + resource.getURI().lastSegment() + "`", error.toString());
        }
      }
    }
    List.copyOf(set.getResources()).forEach(EcoreUtil::resolveAll);
    return resources;
  }

  private ResourceSet newResourceSet() {
    ResourceSet set = new ResourceSetImpl();
    set.getPackageRegistry().putAll(packages);
    set.getResourceFactoryRegistry().getExtensionToFactoryMap().put("*", new XMIResourceFactoryImpl());
    set.getURIConverter().getURIHandlers().add(0, new NoNetwork());
    try {
      Class.forName("org.eclipse.uml2.uml.resources.util.UMLResourcesUtil")
          .getMethod("init", ResourceSet.class)
          .invoke(null, set);
    } catch (ClassNotFoundException withoutUml) {
      return set;
    } catch (ReflectiveOperationException error) {
      throw new Refusal(true, "UML2 cannot be set up", String.valueOf(error.getCause()));
    }
    return set;
  }

  /** EMF would take an unknown namespace for an address. */
  private static final class NoNetwork extends URIHandlerImpl {
    @Override
    public boolean canHandle(URI uri) {
      return uri.hasAuthority() && !uri.authority().isEmpty();
    }

    @Override
    public InputStream createInputStream(URI uri, Map<?, ?> options) throws IOException {
      throw new IOException(uri + " is only a name");
    }
  }

  private boolean isUnknown(Object namespace) {
    return !EPackage.Registry.INSTANCE.containsKey(namespace);
  }

  /** Initialises each generated package, compiled or not, that holds one of the namespaces. */
  private static void registerGenerated(Path entry, List<?> namespaces) {
    try (FileSystem jar = Files.isDirectory(entry) ? null : FileSystems.newFileSystem(entry)) {
      Path root = jar == null ? entry : jar.getPath("/");
      try (Stream<Path> files = Files.walk(root)) {
        for (Path file : files.filter(path -> path.toString().matches(".*Package\\.(class|java)")).toList()) {
          String text = Files.readString(file, StandardCharsets.ISO_8859_1);
          if (text.contains("eNS_URI") && namespaces.stream().anyMatch(name -> text.contains((String) name))) {
            String name = root.relativize(file).toString().replaceAll("\\.\\w+$", "");
            Calls.classNamed(name.replace(root.getFileSystem().getSeparator(), "."), true);
          }
        }
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static List<?> part(Object file, int index) {
    return (List<?>) ((List<?>) file).get(index);
  }

  private static URI uriOf(Object file) {
    String name = (String) ((List<?>) file).get(0);
    return name.contains("://") ? URI.createURI(name) : URI.createFileURI(name);
  }

  @Override
  public Object element(int number) {
    Object element = number < 0 ? ofMetamodels.get(-1 - number) : ofModels.get(number);
    if (element == null) {
      throw new Refusal(true, "an element is missing from the copy that EMF loaded", "");
    }
    return element;
  }

  @Override
  public Integer numberOf(Object value) {
    return modelNumbers.getOrDefault(value, metamodelNumbers.get(value));
  }

  @Override
  public void notifyChanged(Notification notification) {
    isChanged |= !notification.isTouch();
  }

  @Override
  public boolean takeChange() {
    boolean wasChanged = isChanged;
    isChanged = false;
    return wasChanged;
  }

  @Override
  public Collection<Object> newEList() {
    return new BasicEList<>();
  }
}
