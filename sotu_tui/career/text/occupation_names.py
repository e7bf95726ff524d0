"""The nouns for people and their jobs, without accents. Each group is English words: Portuguese words."""

OCCUPATIONS = """
    accountant cpa: contador contabilista, actor: ator, actuary: atuario, agronomist: agronomo, animator:,
    appraiser valuer: avaliador, architect: arquiteto, archivist: arquivista, assembler fitter: montador,
    attorney lawyer solicitor barrister counsel: advogado procurador, auditor:, baker: padeiro confeiteiro,
    banker: bancario, barber hairdresser hairstylist stylist: barbeiro cabeleireiro, barista:, bartender
    barman:, beautician esthetician cosmetologist: esteticista manicure, biller: faturista, biologist: biologo
    biomedico, boilermaker: caldeireiro, bookkeeper:, broker realtor: corretor, butcher meatcutter: acougueiro
    desossador magarefe, buyer purchaser: comprador, captain skipper: capitao, caregiver carer cna: cuidador,
    carpenter joiner cabinetmaker: carpinteiro marceneiro, cashier teller:, chef cook: cozinheiro pizzaiolo
    churrasqueiro, chemist: quimico, coach: treinador, collector: cobrador, cleaner janitor custodian maid
    houseman: faxineiro zelador camareiro diarista, concierge:, conductor:, controller:, counselor counsellor:
    orientador, courier messenger: entregador motoboy mensageiro, curator: curador, dba:, dentist: dentista,
    designer:, dietitian nutritionist: nutricionista, developer programmer dev coder: desenvolvedor
    programador, dishwasher busser: cumim copeiro, dispatcher: despachante, doctor physician surgeon: medico
    cirurgiao, drafter draftsman: desenhista projetista, driver trucker chauffeur: motorista caminhoneiro
    carreteiro, economist: economista, editor:, electrician wireman: eletricista eletrotecnico, estimator:
    orcamentista, fabricator: serralheiro, farmer rancher grower: agricultor lavrador vaqueiro, firefighter:
    bombeiro brigadista, florist:, gardener landscaper groundskeeper: jardineiro paisagista, geologist:
    geologo, glazier: vidraceiro, guard doorman: vigilante porteiro vigia, guide: guia, handler packer picker
    loader: embalador separador carregador conferente, host hostess:, housekeeper: governanta governante,
    hygienist:, illustrator: ilustrador, installer: instalador, investigator detective: investigador perito,
    ironworker rigger: armador, journalist reporter: jornalista, judge: juiz, laborer labourer: servente,
    librarian: bibliotecario, lifeguard:, lineman lineworker:, locksmith: chaveiro, machinist toolmaker:
    torneiro fresador ferramenteiro, marketer: publicitario, mason bricklayer: pedreiro, mechanic millwright:
    mecanico, merchandiser promoter: promotor, midwife: parteiro, musician: musico, nanny babysitter: baba,
    nurse rn lpn: enfermeiro, optician optometrist:, painter: pintor, paralegal:, paramedic:, emt: socorrista,
    pharmacist: farmaceutico, photographer videographer: fotografo cinegrafista, physiotherapist:
    fisioterapeuta, pilot: piloto, planner scheduler: planejador, plasterer: gesseiro, plumber pipefitter:
    encanador, porter transporter: maqueiro, producer: produtor, psychologist: psicologo, radiographer
    sonographer:, receptionist: recepcionista, recruiter sourcer: recrutador, researcher: pesquisador,
    roofer:, sailor deckhand: marinheiro, salesperson salesman saleswoman seller: vendedor balconista,
    seamstress tailor: costureiro alfaiate, secretary: secretario, statistician: estatistico, steward:
    comissario, stocker storekeeper: almoxarife estoquista repositor, surveyor: topografo agrimensor, teacher
    educator lecturer instructor tutor: professor docente educador instrutor pedagogo, tester:, sommelier:,
    translator interpreter: tradutor interprete, treasurer: tesoureiro, underwriter: subscritor, adjuster:
    regulador, veterinarian vet: veterinario, waiter waitress: garcom garconete maitre, welder: soldador,
    writer copywriter: redator
"""
# These name a rank or a way of working, and take their line of work from the words beside them.
GENERAL = """
    administrator: administrador, advisor adviser consultant: consultor assessor, agent: agente, analyst:
    analista, assistant aide helper paraprofessional: assistente auxiliar ajudante, associate:, attendant:
    atendente, clerk: escriturario, coordinator: coordenador coordenacao, director: diretor, engineer:
    engenheiro, executive: executivo, generalist:, intern trainee apprentice: estagiario aprendiz, lead
    leader: lider chefe, manager: gerente gestor gerencia, officer:, operator: operador, representative rep:
    representante, scientist: cientista, specialist strategist: especialista, supervisor foreman
    superintendent: encarregado supervisao, technician technologist tech: tec tecnico tecnologo, worker:,
    inspector: inspetor fiscal, practitioner:, therapist pathologist: terapeuta fonoaudiologo, trainer:
"""
# People move between the occupations of one group, or do one's work under another's title.
NEIGHBOURS = """
    accountant auditor bookkeeper controller treasurer, attorney paralegal, chef baker butcher, analyst
    engineer scientist specialist developer dba architect tester administrator researcher statistician,
    administrator assistant clerk coordinator secretary receptionist paralegal officer, advisor agent
    associate broker executive representative salesperson manager banker, coordinator director lead manager
    officer supervisor producer generalist specialist, assembler electrician installer mechanic technician
    operator machinist lineman, boilermaker fabricator ironworker plumber welder, carpenter laborer mason
    roofer installer, caregiver nanny assistant worker technician, counselor psychologist therapist worker
    coach, designer illustrator animator director drafter, editor journalist writer marketer, courier driver
    operator, handler stocker associate clerk worker operator, cleaner housekeeper attendant, coach teacher
    trainer, physiotherapist therapist, bartender barista waiter attendant, cashier attendant associate
    operator, buyer planner analyst, recruiter generalist specialist, guard officer, paramedic emt technician
"""
OTHER_PEOPLE = """
    people group person colleague coworker staff team crew department employee hire member boss owner
    partner freelancer
    candidate applicant customer client patient student vendor supplier contractor professional others guy
    folks friend brother sister father mother wife husband uncle cousin someone somebody firm agency guest
    amigo amiga irmao irma pai mae tio primo marido esposa pessoa pessoal colega equipe time setor
    departamento funcionario colaborador socio dono responsavel candidato cliente paciente aluno fornecedor
    profissional profissionais terceiro agencia hospede oficiais
"""
