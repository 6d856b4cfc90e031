// The signatures that a plugin must agree with, for when the module that declares them is not on the disk. They follow
// `mcp_server` 2.0.0-beta5 and `tool` 1.0.0-beta11, and hold only the members that are checked.
import { MARKUP } from './fixes.js';

const TEXT = `string|\\${MARKUP} $label, string|\\${MARKUP} $description, $required = TRUE`;
const REST = '$default_value = NULL, ?array $constraints = []';
const CONTEXT = '$label = NULL, $required = TRUE, $multiple = FALSE, $description = NULL';

function definitions(family: 'Input' | 'Output'): string {
  const last = `${family === 'Input' ? '$locked = FALSE, ' : ''}$examples = []`;
  const scalar = `$data_type, ${TEXT}, $multiple = FALSE, ${REST}`;
  const parameters = {
    '': scalar,
    Entity: scalar,
    List: `${TEXT}, ${REST}, $item_definition = NULL`,
    Map: `${TEXT}, $multiple = FALSE, ${REST}, array $property_definitions = []`,
  };
  const classes = Object.entries(parameters).map(
    ([shape, list]) => `class ${shape}${family}Definition implements ${family}DefinitionInterface {
      function __construct(${list}, ${last}) {}
    }`,
  );
  return `interface ${family}DefinitionInterface extends ContextDefinitionInterface {} ${classes.join('\n')}`;
}

export const OUTLINES: string = String.raw`<?php
namespace Drupal\Core\StringTranslation { class TranslatableMarkup {} }
namespace Drupal\Component\Render { class FormattableMarkup {} }
namespace Drupal\Core\Session { interface AccountInterface {} }
namespace Drupal\Core\Access {
  interface AccessResultInterface {}
  abstract class AccessResult implements AccessResultInterface {}
}
namespace Drupal\Core\Plugin\Context {
  interface ContextDefinitionInterface {}
  class ContextDefinition implements ContextDefinitionInterface {
    function __construct($data_type = 'any', ${CONTEXT}, ${REST}) {}
  }
  class EntityContextDefinition extends ContextDefinition {}
}
namespace Symfony\Component\DependencyInjection { interface ContainerInterface extends \Psr\Container\ContainerInterface {} }
namespace Mcp\Server { class ClientGateway {} }

namespace Drupal\mcp_server\Attribute {
  use ${MARKUP};
  class Tool {
    function __construct($id, TranslatableMarkup $label, TranslatableMarkup $description, $inputSchema = [],
      $outputSchema = NULL, $module_dependencies = [], $deriver = NULL, $readOnly = FALSE, $destructive = TRUE,
      $idempotent = FALSE, $openWorld = TRUE) {}
  }
}
namespace Drupal\mcp_server\Plugin {
  use Drupal\Core\{Access\AccessResultInterface, Session\AccountInterface};
  abstract class ToolPluginBase {
    protected function defaultConfiguration(): array {}
    public function checkAccess(AccountInterface $account): AccessResultInterface {}
    abstract public function execute(array $arguments, \Mcp\Server\ClientGateway $gateway): mixed;
  }
}

namespace Drupal\tool\Attribute {
  use ${MARKUP};
  class Tool {
    function __construct(string $id, TranslatableMarkup $label, TranslatableMarkup $description,
      \Drupal\tool\Tool\ToolOperation $operation, bool $destructive = FALSE, ?array $input_definitions = [],
      ?array $input_definition_refiners = [], ?array $output_definitions = [], ?string $deriver = NULL,
      ?array $forms = [], $icon = NULL, $permission = NULL) {}
  }
}
namespace Drupal\tool {
  use ${MARKUP};
  final class ExecutableResult {
    static function success(TranslatableMarkup $message, $context_values = []) {}
    static function failure(TranslatableMarkup $message, $context_values = []) {}
  }
}
namespace Drupal\tool\Tool {
  use Drupal\Core\{Access\AccessResultInterface, Session\AccountInterface};
  use Symfony\Component\DependencyInjection\ContainerInterface;
  enum ToolOperation {}
  abstract class ToolBase {
    final public function __construct() {}
    public static function create(ContainerInterface $container, array $configuration, $plugin_id, $plugin_definition) {}
    abstract protected function doExecute(array $values): \Drupal\tool\ExecutableResult;
    protected function checkAccess(array $values, AccountInterface $account, bool $return_as_object = FALSE): bool|AccessResultInterface {}
  }
}
namespace Drupal\tool\TypedData {
  use Drupal\Core\Plugin\Context\{ContextDefinition, ContextDefinitionInterface};
  ${definitions('Input')}
  ${definitions('Output')}
  class ListContextDefinition extends ContextDefinition {
    function __construct($data_type = 'list', ${CONTEXT}, ${REST}, $item_definition = NULL) {}
  }
  class MapContextDefinition extends ContextDefinition {
    function __construct($data_type = 'map', ${CONTEXT}, ${REST}, array $property_definitions = []) {}
  }
  interface InputDefinitionRefinerInterface {
    public function refineInputDefinition(string $name, InputDefinitionInterface $definition, array $values): InputDefinitionInterface;
  }
}
`;

/** Other classes that plugins often use, so that a missing import can be supplied. */
export const COMMON_CLASSES: readonly string[] = String.raw`
  Drupal\Core\Config\ConfigFactoryInterface Drupal\Core\Entity\ContentEntityInterface Drupal\Core\Entity\EntityInterface
  Drupal\Core\Entity\EntityFieldManagerInterface Drupal\Core\Entity\EntityTypeManagerInterface
  Drupal\Core\Extension\ModuleHandlerInterface Drupal\Core\Plugin\ContainerFactoryPluginInterface
  Drupal\Core\Session\AccountProxyInterface Drupal\Core\StringTranslation\StringTranslationTrait Drupal\Core\Url
  Drupal\node\NodeInterface Drupal\user\UserInterface Psr\Log\LoggerInterface
  Drupal stdClass Throwable Exception InvalidArgumentException LogicException RuntimeException JsonException
  Closure DateTime DateTimeImmutable DateTimeInterface DateTimeZone`
  .trim()
  .split(/\s+/);
