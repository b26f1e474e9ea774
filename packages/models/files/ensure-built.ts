import { getBuildDirectory, isValidBuild, type ModelContext, type ModelDefinition } from './built.ts'

/** Returns the directory of a valid build. An existing build needs no lock, no write and no network. */
export async function ensureBuilt<Config>(
  definition: ModelDefinition<Config, string>,
  context: ModelContext,
): Promise<string> {
  const directory = getBuildDirectory(definition.name, context.settings)
  if (!(await isValidBuild(directory))) await (await import('./build.ts')).buildModel(definition, directory, context)
  return directory
}
