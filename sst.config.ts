export default $config({
  app: ({ stage }) => ({
    name: 'pinpage',
    home: 'aws',
    version: '^4.17.2',
    // SST's default AWS provider rejects nodejs26.x and the endpoint's AMI. infra/package.json has the same versions.
    providers: { aws: { version: '7.48.0' }, 'docker-build': { version: '0.0.22' } },
    // Removing a stage keeps its bucket, and so its documents.
    removal: 'retain',
    protect: stage === 'production',
  }),
  // SST allows no import at the top of this file.
  run: async () => (await import('./infra/stack.ts')).createStack(),
})
